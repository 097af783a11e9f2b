// SPDX-License-Identifier: MIT
/*
 * Pass: reduce atomics to what works in an arena: add, exchange and
 * compare-exchange, of 4 or 8 bytes. The rest goes to the task library. BPF has
 * no ordered load or store. On x86-64 plain ones acquire and release; for arm64
 * this leaves marks, which the loader turns into barriers.
 */
#include <rt/atomic.h>

#include "ir.h"

static const enum kgmp_atomic_op helper_ops[] = {
	[LLVMAtomicRMWBinOpXchg] = KGMP_ATOMIC_EXCHANGE,
	[LLVMAtomicRMWBinOpAdd] = KGMP_ATOMIC_ADD,
	[LLVMAtomicRMWBinOpSub] = KGMP_ATOMIC_SUB,
	[LLVMAtomicRMWBinOpAnd] = KGMP_ATOMIC_AND,
	[LLVMAtomicRMWBinOpNand] = KGMP_ATOMIC_NAND,
	[LLVMAtomicRMWBinOpOr] = KGMP_ATOMIC_OR,
	[LLVMAtomicRMWBinOpXor] = KGMP_ATOMIC_XOR,
	[LLVMAtomicRMWBinOpMax] = KGMP_ATOMIC_MAX,
	[LLVMAtomicRMWBinOpMin] = KGMP_ATOMIC_MIN,
	[LLVMAtomicRMWBinOpUMax] = KGMP_ATOMIC_UMAX,
	[LLVMAtomicRMWBinOpUMin] = KGMP_ATOMIC_UMIN,
	[LLVMAtomicRMWBinOpFAdd] = KGMP_ATOMIC_ADD,
	[LLVMAtomicRMWBinOpFSub] = KGMP_ATOMIC_SUB,
	[LLVMAtomicRMWBinOpFMax] = KGMP_ATOMIC_MAX,
	[LLVMAtomicRMWBinOpFMin] = KGMP_ATOMIC_MIN,
};

static bool is_native_size(LLVMTypeRef type)
{
	return size_of(type) == 4 || size_of(type) == 8;
}

static LLVMValueRef build_update(LLVMAtomicRMWBinOp op, LLVMValueRef address, LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value), bits = LLVMIntType(8 * size_of(type));
	LLVMValueRef old, size = word(size_of(type)), helper_op = word(helper_ops[op]);

	if (size_of(type) > 8)
		return call_helper("__kgmp_atomic_update_16", type, address, helper_op, value);
	if (is_native_size(type) && op <= LLVMAtomicRMWBinOpSub)
		old = LLVMBuildAtomicRMW(builder, op, address, build_to_bits(value, bits),
					 LLVMAtomicOrderingSequentiallyConsistent, false);
	else
		old = call_helper(op >= LLVMAtomicRMWBinOpFAdd ? "__kgmp_atomic_update_float" :
								 "__kgmp_atomic_update",
				  LLVMInt64Type(), address, size, helper_op,
				  build_to_bits(value, LLVMInt64Type()));
	return build_from_bits(old, type);
}

/* Even a relaxed access gets an empty one: volatile alone would let the backend move others past. */
static LLVMValueRef build_barrier(LLVMValueRef inst)
{
	bool orders = LLVMGetOrdering(inst) > LLVMAtomicOrderingMonotonic &&
		      !LLVMIsAtomicSingleThread(inst);

	return build_asm(orders ? format("call %d", PSEUDO_BARRIER) : "", "~{memory}",
			 LLVMVoidType(), NULL);
}

static LLVMValueRef rewrite_load(LLVMValueRef load)
{
	LLVMTypeRef type = LLVMTypeOf(load);

	if (size_of(type) > 8)
		return call_helper("__kgmp_atomic_load_16", type, LLVMGetOperand(load, 0));
	build_before(LLVMGetNextInstruction(load));
	build_barrier(load);
	LLVMSetOrdering(load, LLVMAtomicOrderingNotAtomic);
	LLVMSetVolatile(load, true);
	return NULL;
}

static LLVMValueRef build_fence(void)
{
	return build_update(LLVMAtomicRMWBinOpXchg, build_local(LLVMInt64Type()), word(0));
}

static LLVMValueRef rewrite_store(LLVMValueRef store)
{
	LLVMValueRef value = LLVMGetOperand(store, 0);

	if (size_of(LLVMTypeOf(value)) > 8 ||
	    LLVMGetOrdering(store) == LLVMAtomicOrderingSequentiallyConsistent)
		return build_update(LLVMAtomicRMWBinOpXchg, LLVMGetOperand(store, 1), value);
	build_barrier(store);
	LLVMSetOrdering(store, LLVMAtomicOrderingNotAtomic);
	LLVMSetVolatile(store, true);
	return NULL;
}

static LLVMValueRef rewrite_compare_exchange(LLVMValueRef inst)
{
	LLVMValueRef address = LLVMGetOperand(inst, 0), old;
	LLVMValueRef expected = LLVMGetOperand(inst, 1), desired = LLVMGetOperand(inst, 2);
	LLVMTypeRef type = LLVMTypeOf(expected), i64 = LLVMInt64Type();

	if (is_native_size(type))
		return NULL;
	if (size_of(type) > 8)
		old = call_helper("__kgmp_atomic_compare_exchange_16", type, address, expected,
				  desired);
	else
		old = build_from_bits(call_helper("__kgmp_atomic_compare_exchange", i64, address,
						  word(size_of(type)), build_to_bits(expected, i64),
						  build_to_bits(desired, i64)),
				      type);
	return build_pair(LLVMTypeOf(inst), old,
			  LLVMBuildICmp(builder, LLVMIntEQ, old, expected, ""));
}

/* Later LLVMs have more operations than C11 does, and builtins for some of them. */
static LLVMValueRef rewrite_update(LLVMValueRef inst)
{
	LLVMAtomicRMWBinOp op = LLVMGetAtomicRMWBinOp(inst);

	if (op < ARRAY_SIZE(helper_ops))
		return build_update(op, LLVMGetOperand(inst, 0), LLVMGetOperand(inst, 1));
	error_at(inst, "tasks lack this atomic operation: use a loop of compare-exchange");
	return NULL;
}

static LLVMValueRef rewrite_atomic(LLVMValueRef inst)
{
	switch (LLVMGetInstructionOpcode(inst)) {
	case LLVMLoad:
		return LLVMGetOrdering(inst) == LLVMAtomicOrderingNotAtomic ? NULL :
									      rewrite_load(inst);
	case LLVMStore:
		return LLVMGetOrdering(inst) == LLVMAtomicOrderingNotAtomic ? NULL :
									      rewrite_store(inst);
	case LLVMAtomicRMW:
		return rewrite_update(inst);
	case LLVMAtomicCmpXchg:
		return rewrite_compare_exchange(inst);
	case LLVMFence:
		if (LLVMGetOrdering(inst) == LLVMAtomicOrderingSequentiallyConsistent)
			return build_fence();
		return build_barrier(inst);
	default:
		return NULL;
	}
}

void legalize_atomics(LLVMModuleRef module)
{
	rewrite_module(module, rewrite_atomic);
	exit_on_errors();
}
