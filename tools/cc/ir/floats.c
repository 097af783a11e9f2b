// SPDX-License-Identifier: MIT
/*
 * Pass: turn floating-point arithmetic into calls of soft float and of libm.
 * The backend can move floats about, and change their sign, by itself.
 */
#include <string.h>

#include "ir.h"

/* An intrinsic, and the function that does the same to doubles if its name differs. */
static const struct {
	const char *intrinsic, *function;
} math_functions[] = {
	{ "acos", NULL },	  { "asin", NULL },	 { "atan", NULL },
	{ "atan2", NULL },	  { "ceil", NULL },	 { "cos", NULL },
	{ "cosh", NULL },	  { "exp", NULL },	 { "exp10", NULL },
	{ "exp2", NULL },	  { "floor", NULL },	 { "fma", NULL },
	{ "fmuladd", "fma" },	  { "ldexp", NULL },	 { "llrint", NULL },
	{ "llround", NULL },	  { "log", NULL },	 { "log10", NULL },
	{ "log2", NULL },	  { "lrint", NULL },	 { "lround", NULL },
	{ "maximumnum", "fmax" }, { "maxnum", "fmax" },	 { "minimumnum", "fmin" },
	{ "minnum", "fmin" },	  { "nearbyint", NULL }, { "pow", NULL },
	{ "rint", NULL },	  { "round", NULL },	 { "roundeven", "rint" },
	{ "sin", NULL },	  { "sinh", NULL },	 { "sqrt", NULL },
	{ "tan", NULL },	  { "tanh", NULL },	 { "trunc", NULL },
};

/*
 * How each predicate reads the result of a comparison function. For a NaN, "le"
 * gives 1 and "ge" gives -1.
 */
static const struct {
	const char *function;
	LLVMIntPredicate test;
} comparisons[] = {
	[LLVMRealOEQ] = { "le", LLVMIntEQ },	[LLVMRealUNE] = { "le", LLVMIntNE },
	[LLVMRealOLT] = { "le", LLVMIntSLT },	[LLVMRealUGE] = { "le", LLVMIntSGE },
	[LLVMRealOLE] = { "le", LLVMIntSLE },	[LLVMRealUGT] = { "le", LLVMIntSGT },
	[LLVMRealOGT] = { "ge", LLVMIntSGT },	[LLVMRealULE] = { "ge", LLVMIntSLE },
	[LLVMRealOGE] = { "ge", LLVMIntSGE },	[LLVMRealULT] = { "ge", LLVMIntSLT },
	[LLVMRealORD] = { "unord", LLVMIntEQ }, [LLVMRealUNO] = { "unord", LLVMIntNE },
};

static const char *float_mode(LLVMTypeRef type)
{
	return type == LLVMFloatType() ? "sf" : "df";
}

static const char *libm_name(const char *name, LLVMValueRef argument)
{
	return format("%s%s", name, LLVMTypeOf(argument) == LLVMFloatType() ? "f" : "");
}

static LLVMValueRef build_comparison(LLVMRealPredicate predicate, LLVMValueRef a, LLVMValueRef b)
{
	LLVMValueRef order;

	switch (predicate) {
	case LLVMRealPredicateFalse:
	case LLVMRealPredicateTrue:
		return LLVMConstInt(LLVMInt1Type(), predicate == LLVMRealPredicateTrue, false);
	case LLVMRealONE:
		order = build_comparison(LLVMRealOLT, a, b);
		return LLVMBuildOr(builder, order, build_comparison(LLVMRealOGT, a, b), "");
	case LLVMRealUEQ:
		return LLVMBuildNot(builder, build_comparison(LLVMRealONE, a, b), "");
	default:
		order = call_helper(format("__%s%s2", comparisons[predicate].function,
					   float_mode(LLVMTypeOf(a))),
				    LLVMInt32Type(), a, b);
		return LLVMBuildICmp(builder, comparisons[predicate].test, order,
				     LLVMConstNull(LLVMInt32Type()), "");
	}
}

static LLVMValueRef build_arithmetic(const char *operation, LLVMValueRef inst)
{
	LLVMTypeRef type = LLVMTypeOf(inst);

	return call_helper(format("__%s%s3", operation, float_mode(type)), type,
			   LLVMGetOperand(inst, 0), LLVMGetOperand(inst, 1));
}

/* The type that the library converts in place of @integer. */
static LLVMTypeRef conversion_type(LLVMTypeRef integer)
{
	unsigned int bits = integer_bits(integer);

	return LLVMIntType(bits <= 32 ? 32 : round_up(bits, 64));
}

static const char *integer_mode(LLVMTypeRef integer)
{
	if (integer_bits(integer) == 32)
		return "si";
	return integer_bits(integer) == 64 ? "di" : "ti";
}

static LLVMValueRef build_to_integer(LLVMValueRef value, LLVMTypeRef type, bool is_signed)
{
	LLVMTypeRef wide = conversion_type(type);
	const char *name = format("__fix%s%s%s", is_signed ? "" : "uns",
				  float_mode(LLVMTypeOf(value)), integer_mode(wide));

	return build_to_bits(call_helper(name, wide, value), type);
}

static LLVMValueRef build_to_float(LLVMValueRef value, LLVMTypeRef type, bool is_signed)
{
	LLVMTypeRef wide = conversion_type(LLVMTypeOf(value));
	const char *name = format("__float%s%s%s", is_signed ? "" : "un", integer_mode(wide),
				  float_mode(type));

	return call_helper(name, type, LLVMBuildIntCast2(builder, value, wide, is_signed, ""));
}

/* The optimizer makes this of a conversion that is then clamped to a narrower type. */
static LLVMValueRef build_saturated(LLVMValueRef value, LLVMTypeRef type)
{
	LLVMValueRef wide = build_to_integer(value, LLVMInt64Type(), true);
	uint64_t max = UINT64_MAX >> (64 - integer_bits(type)) >> 1;

	wide = call_helper("llvm.smin.i64", LLVMInt64Type(), wide, word(max));
	return build_to_bits(call_helper("llvm.smax.i64", LLVMInt64Type(), wide, word(~max)), type);
}

static LLVMValueRef build_frexp(LLVMValueRef value, LLVMTypeRef pair)
{
	LLVMValueRef exponent = build_local(LLVMInt32Type());
	LLVMValueRef fraction = call_helper(libm_name("frexp", value), LLVMTypeOf(value), value,
					    exponent);

	return build_pair(pair, fraction, LLVMBuildLoad2(builder, LLVMInt32Type(), exponent, ""));
}

static LLVMValueRef build_modf(LLVMValueRef value, LLVMTypeRef pair)
{
	LLVMTypeRef type = LLVMTypeOf(value);
	LLVMValueRef whole = build_local(type);
	LLVMValueRef fraction = call_helper(libm_name("modf", value), type, value, whole);

	return build_pair(pair, fraction, LLVMBuildLoad2(builder, type, whole, ""));
}

static LLVMValueRef build_sincos(LLVMValueRef value, LLVMTypeRef pair)
{
	LLVMValueRef sine = call_helper(libm_name("sin", value), LLVMTypeOf(value), value);

	return build_pair(pair, sine,
			  call_helper(libm_name("cos", value), LLVMTypeOf(value), value));
}

static LLVMValueRef rewrite_intrinsic(LLVMValueRef call)
{
	const char *name = callee_name(call);
	unsigned int count = LLVMGetNumArgOperands(call);
	LLVMTypeRef type = LLVMTypeOf(call);
	LLVMValueRef args[3];

	if (!starts_with(name, "llvm.") || !count || count > ARRAY_SIZE(args) ||
	    !is_float(LLVMTypeOf(LLVMGetOperand(call, 0))))
		return NULL;
	for (unsigned int i = 0; i < count; i++)
		args[i] = LLVMGetOperand(call, i);
	if (starts_with(name, "llvm.frexp."))
		return build_frexp(args[0], type);
	if (starts_with(name, "llvm.modf."))
		return build_modf(args[0], type);
	if (starts_with(name, "llvm.sincos."))
		return build_sincos(args[0], type);
	if (starts_with(name, "llvm.fptosi.sat.") && integer_bits(type) <= 64)
		return build_saturated(args[0], type);
	if (starts_with(name, "llvm.powi."))
		return build_call(format("__powi%s2", float_mode(type)), type, args, count);
	for (size_t i = 0; i < ARRAY_SIZE(math_functions); i++) {
		const char *function = math_functions[i].function ?: math_functions[i].intrinsic;

		if (starts_with(name, format("llvm.%s.", math_functions[i].intrinsic)))
			return build_call(libm_name(function, args[0]), type, args, count);
	}
	return NULL;
}

static LLVMValueRef rewrite_float(LLVMValueRef inst)
{
	LLVMValueRef first = LLVMGetNumOperands(inst) ? LLVMGetOperand(inst, 0) : NULL;
	LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
	LLVMTypeRef type = LLVMTypeOf(inst);

	switch (opcode) {
	case LLVMFAdd:
		return build_arithmetic("add", inst);
	case LLVMFSub:
		return build_arithmetic("sub", inst);
	case LLVMFMul:
		return build_arithmetic("mul", inst);
	case LLVMFDiv:
		return build_arithmetic("div", inst);
	case LLVMFRem:
		return call_helper(libm_name("fmod", first), type, first, LLVMGetOperand(inst, 1));
	case LLVMFCmp:
		return build_comparison(LLVMGetFCmpPredicate(inst), first, LLVMGetOperand(inst, 1));
	case LLVMFPToSI:
	case LLVMFPToUI:
		return build_to_integer(first, type, opcode == LLVMFPToSI);
	case LLVMSIToFP:
	case LLVMUIToFP:
		return build_to_float(first, type, opcode == LLVMSIToFP);
	case LLVMFPExt:
		return call_helper("__extendsfdf2", type, first);
	case LLVMFPTrunc:
		return call_helper("__truncdfsf2", type, first);
	case LLVMCall:
		return rewrite_intrinsic(inst);
	default:
		return NULL;
	}
}

void legalize_floats(LLVMModuleRef module)
{
	rewrite_module(module, rewrite_float);
}
