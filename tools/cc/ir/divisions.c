// SPDX-License-Identifier: MIT
/*
 * Pass: divide signed numbers by powers of two with shifts. The BPF backend
 * takes division for cheap, but x86's JIT wraps a slow instruction in eight more.
 */
#include "ir.h"

static LLVMValueRef constant_like(LLVMValueRef value, uint64_t number)
{
	return LLVMConstInt(LLVMTypeOf(value), number, false);
}

/* A shift rounds down, so a negative dividend first gets the divisor less one. */
static LLVMValueRef build_signed_shift(LLVMValueRef dividend, unsigned int shift)
{
	unsigned int bits = integer_bits(LLVMTypeOf(dividend));
	LLVMValueRef bias = dividend;

	if (shift > 1)
		bias = LLVMBuildAShr(builder, bias, constant_like(dividend, bits - 1), "");
	bias = LLVMBuildLShr(builder, bias, constant_like(dividend, bits - shift), "");
	return LLVMBuildAShr(builder, LLVMBuildAdd(builder, dividend, bias, ""),
			     constant_like(dividend, shift), "");
}

static LLVMValueRef rewrite_division(LLVMValueRef inst)
{
	LLVMValueRef divisor;
	int64_t value;

	if (LLVMGetInstructionOpcode(inst) != LLVMSDiv || integer_bits(LLVMTypeOf(inst)) > 64)
		return NULL;
	divisor = LLVMGetOperand(inst, 1);
	value = LLVMIsAConstantInt(divisor) ? LLVMConstIntGetSExtValue(divisor) : 0;
	if (value < 2 || value & (value - 1))
		return NULL;
	return build_signed_shift(LLVMGetOperand(inst, 0), __builtin_ctzl(value));
}

void shift_for_divisions(LLVMModuleRef module)
{
	rewrite_module(module, rewrite_division);
}
