// SPDX-License-Identifier: MIT
/* Pass: report each thing that a task cannot do, with its line. clang reports inline assembly. */
#include <stdlib.h>
#include <string.h>

#include "ir.h"

#define ERROR_ATTRIBUTE "dontcall-error"

static const char *const loader_sections[] = { ".init_array", ".preinit_array", ".fini_array",
					       ".ctors", ".dtors" };

static const char *const built_in[] = { "__kgmp_trap_call", "__kgmp_self", "__kgmp_init_tls",
					"__kgmp_long_jump", "__kgmp_release_all_blocks" };

/* The backend expands these intrinsics in place, if legalization has left them. */
static const char *const inline_intrinsics[] = {
	"abs",	      "bitreverse", "bswap",
	"copysign",   "ctlz",	    "ctpop",
	"cttz",	      "expect",	    "fabs",
	"fshl",	      "fshr",	    "is.constant",
	"is.fpclass", "lifetime",   "objectsize",
	"ptrmask",    "sadd",	    "scmp",
	"smax",	      "smin",	    "smul.with.overflow",
	"ssub",	      "uadd",	    "ucmp",
	"umax",	      "umin",	    "umul.with.overflow",
	"usub",
};

/* These only inform the optimizer, or a processor that BPF cannot reach. */
static const char *const hints[] = {
	"assume",   "dbg",	"donothing",  "experimental.noalias",
	"fake.use", "prefetch", "sideeffect", "var.annotation",
};

static bool is_listed(const char *name, const char *const *list, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (starts_with(name, list[i]) && strchr(".", name[strlen(list[i])]))
			return true;
	return false;
}

#define IS_LISTED(name, list) is_listed(name, list, ARRAY_SIZE(list))

bool is_undefined(LLVMValueRef symbol)
{
	const char *name = name_of(symbol);

	if (LLVMIsAFunction(symbol) && (IS_LISTED(name, built_in) || is_setjmp(name)))
		return false;
	return LLVMIsDeclaration(symbol) && LLVMGetFirstUse(symbol);
}

static void refuse_undefined(LLVMValueRef symbol)
{
	const char *name = name_of(symbol);

	if (!is_undefined(symbol))
		return;
	if (LLVMIsAFunction(symbol) && advice_for(name))
		error_at(symbol, "undefined function '%s', which tasks cannot have: %s", name,
			 advice_for(name));
	else
		error_at(symbol,
			 "undefined %s '%s': neither the sources nor the task library has it",
			 LLVMIsAFunction(symbol) ? "function" : "variable", name);
}

/* Whether clang made @symbol up, or else the program named it, as an asm label can. */
static bool is_made_by_clang(LLVMValueRef symbol)
{
	LLVMLinkage linkage = LLVMGetLinkage(symbol);

	if (LLVMIsAFunction(symbol))
		return LLVMIsDeclaration(symbol) && !LLVMGetSubprogram(symbol);
	return linkage == LLVMAppendingLinkage || linkage == LLVMPrivateLinkage ||
	       starts_with(name_of(symbol), ".compoundliteral");
}

static bool is_reserved(LLVMValueRef symbol)
{
	const char *name = name_of(symbol);

	/* Such names belong to LLVM's intrinsics and to the object's sections. */
	if (starts_with(name, "llvm.") || *name == '.')
		return !is_made_by_clang(symbol);
	return starts_with(name, FUNCTION_SYMBOL) || !strcmp(name, START_FUNCTION) ||
	       (IS_LISTED(name, built_in) && !LLVMIsDeclaration(symbol));
}

static void refuse_reserved(LLVMValueRef symbol)
{
	if (is_reserved(symbol))
		error_at(symbol, "the name '%s' is the compiler's: choose another",
			 name_of(symbol));
}

/* Checks one file's symbols, before linking renames them and forgets their sections. */
void refuse_symbols(LLVMModuleRef module)
{
	for_each_function(function, module)
		refuse_reserved(function);
	for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias;
	     alias = LLVMGetNextGlobalAlias(alias))
		refuse_reserved(alias);
	for_each_variable(variable, module) {
		const char *section = LLVMGetSection(variable);

		refuse_reserved(variable);
		if (section && IS_LISTED(section, loader_sections))
			error_at(
				variable,
				"nothing runs the section %s: use the attribute constructor or destructor",
				section);
	}
	exit_on_errors();
}

/* Whether a call of one of the built-in functions agrees with <kgmp/trap.h>. */
static bool is_well_formed(LLVMValueRef call)
{
	const char *name = callee_name(call);

	if (!strcmp(name, "__kgmp_self"))
		return LLVMTypeOf(call) == LLVMInt64Type();
	if (!strcmp(name, "__kgmp_init_tls"))
		return !strcmp(name_of(function_of(call)), START_FUNCTION);
	if (!strcmp(name, "__kgmp_release_all_blocks"))
		return LLVMTypeOf(call) == LLVMVoidType();
	if (!strcmp(name, "__kgmp_long_jump"))
		return LLVMTypeOf(call) == LLVMVoidType() && LLVMGetNumArgOperands(call) == 2 &&
		       LLVMTypeOf(LLVMGetOperand(call, 0)) == pointer_type() &&
		       LLVMTypeOf(LLVMGetOperand(call, 1)) == LLVMInt64Type();
	if (strcmp(name, "__kgmp_trap_call") != 0)
		return true;
	for (unsigned int i = 0; i < LLVMGetNumArgOperands(call); i++)
		if (LLVMTypeOf(LLVMGetOperand(call, i)) != (i ? LLVMInt64Type() : pointer_type()))
			return false;
	return LLVMGetNumArgOperands(call) >= 2 && LLVMTypeOf(call) == LLVMInt64Type();
}

static void refuse_call(LLVMValueRef call)
{
	LLVMAttributeRef error =
		LLVMGetStringAttributeAtIndex(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex,
					      ERROR_ATTRIBUTE, strlen(ERROR_ATTRIBUTE));
	unsigned int length;

	if (error) {
		const char *text = LLVMGetStringAttributeValue(error, &length);

		error_at(call, "'%s' must not be called: %.*s", callee_name(call), (int)length,
			 text);
	}
	if (!is_well_formed(call))
		error_at(call, "'%s' is the compiler's: use the calls in <kgmp/task.h>",
			 callee_name(call));
}

/* The backend splits a vector that is only copied, as the optimizer's own vectors are. */
static bool only_copies(LLVMValueRef inst)
{
	return LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst) || LLVMIsAPHINode(inst) ||
	       LLVMIsASelectInst(inst) || LLVMIsAFreezeInst(inst) || LLVMIsABitCastInst(inst) ||
	       LLVMIsAInsertElementInst(inst) || LLVMIsAExtractElementInst(inst) ||
	       LLVMIsAShuffleVectorInst(inst);
}

static void refuse_type(LLVMValueRef inst, LLVMTypeRef type)
{
	switch (LLVMGetTypeKind(type)) {
	case LLVMVectorTypeKind:
		if (OPTIMIZER_MAKES_VECTORS && only_copies(inst))
			break;
		error_at(inst,
			 "tasks cannot use SIMD vectors: use the scalar version of this code");
		break;
	case LLVMHalfTypeKind:
	case LLVMBFloatTypeKind:
	case LLVMFP128TypeKind:
		error_at(
			inst,
			"tasks have no floating-point type but float and double: use one of those");
		break;
	case LLVMPointerTypeKind:
		if (type != pointer_type())
			error_at(inst, "tasks cannot use address spaces: use a plain pointer");
		break;
	default:
		break;
	}
}

/* Empty assembly is a barrier for the optimizer, which has now run. */
static LLVMValueRef drop_barrier(LLVMValueRef inst)
{
	LLVMValueRef code = LLVMGetCalledValue(inst);
	size_t length;
	const char *constraints = LLVMGetInlineAsmConstraintString(code, &length);

	if (LLVMIsACallInst(inst) && LLVMTypeOf(inst) == LLVMVoidType())
		return inst;
	if (LLVMIsACallInst(inst) && starts_with(constraints, "=r,0") &&
	    LLVMTypeOf(inst) == LLVMTypeOf(LLVMGetOperand(inst, 0)))
		return LLVMGetOperand(inst, 0);
	error_at(inst, "tasks cannot use inline assembly: use the C version of this code");
	return NULL;
}

static LLVMValueRef refuse_instruction(LLVMValueRef inst)
{
	if (*callee_name(inst))
		refuse_call(inst);
	refuse_type(inst, LLVMTypeOf(inst));
	for (int i = 0; i < LLVMGetNumOperands(inst); i++) {
		LLVMValueRef operand = LLVMGetOperand(inst, i);

		refuse_type(inst, LLVMTypeOf(operand));
		if (LLVMIsAInlineAsm(operand))
			return drop_barrier(inst);
	}
	return NULL;
}

void refuse_unsupported(LLVMModuleRef module)
{
	struct values symbols = symbols_of(module);
	LLVMValueRef ifunc = LLVMGetFirstGlobalIFunc(module);

	for_each(symbol, &symbols)
		refuse_undefined(*symbol);
	free(symbols.items);
	if (ifunc)
		error_at(LLVMGetGlobalIFuncResolver(ifunc),
			 "tasks cannot use ifunc resolvers: call one version directly");
	rewrite_module(module, refuse_instruction);
}

static LLVMValueRef refuse_intrinsic(LLVMValueRef inst)
{
	const char *name = callee_name(inst);

	if (!starts_with(name, "llvm."))
		return NULL;
	name += strlen("llvm.");
	if (IS_LISTED(name, hints))
		return inst;
	if (starts_with(name, "eh.sjlj."))
		error_at(inst, "tasks cannot use this builtin: use setjmp and longjmp instead");
	else if (!IS_LISTED(name, inline_intrinsics))
		error_at(
			inst,
			"tasks cannot use this builtin (llvm.%s): leave it out where __KGMP__ is defined",
			name);
	return NULL;
}

void refuse_intrinsics(LLVMModuleRef module)
{
	rewrite_module(module, refuse_intrinsic);
}
