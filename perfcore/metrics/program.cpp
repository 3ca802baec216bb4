#include "perfcore/metrics/program.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace perfcore {
namespace {

using enum Program::Operation;

constexpr auto kOperators = std::to_array<std::pair<std::string_view, Program::Operator>>({
    {"UADD", {kAdd, true}},          {"FADD", {kAdd, false}},     {"USUB", {kSubtract, true}},
    {"FSUB", {kSubtract, false}},    {"UMUL", {kMultiply, true}}, {"FMUL", {kMultiply, false}},
    {"UDIV", {kDivide, true}},       {"FDIV", {kDivide, false}},  {"UMIN", {kMin, true}},
    {"FMAX", {kMax, false}},         {"AND", {kAnd, true}},       {"OR", {kOr, true}},
    {"<<", {kShiftLeft, true}},      {">>", {kShiftRight, true}}, {"UGT", {kGreater, true}},
    {"UGTE", {kGreaterEqual, true}}, {"ULT", {kLess, true}},      {"ULTE", {kLessEqual, true}},
    {"==", {kEqual, true}},          {"&&", {kBoth, true}},
});

template <class Real>
uint64_t Bits(Real value) {
  return value >= 0 && value < Real{0x1p64} ? static_cast<uint64_t>(value) : 0;
}

template <class Real>
[[gnu::always_inline]] inline Real Compute(Program::Operation operation, Real a, Real b) {
  const auto shift = [&] { return static_cast<int>(std::min<uint64_t>(Bits(b), 64)); };
  switch (operation) {
    case kAdd:
      return a + b;
    case kSubtract:
      return a - b;
    case kMultiply:
      return a * b;
    case kDivide:
      return b == 0 ? 0 : a / b;
    case kMin:
      return std::min(a, b);
    case kMax:
      return std::max(a, b);
    case kAnd:
      return static_cast<Real>(Bits(a) & Bits(b));
    case kOr:
      return static_cast<Real>(Bits(a) | Bits(b));
    case kShiftLeft:
      return std::ldexp(a, shift());
    case kShiftRight:
      return std::ldexp(a, -shift());
    case kGreater:
      return a > b;
    case kGreaterEqual:
      return a >= b;
    case kLess:
      return a < b;
    case kLessEqual:
      return a <= b;
    case kEqual:
      return a == b;
    case kBoth:
      return a != 0 && b != 0;
  }
  return 0;
}

// The C that IGT and Mesa generate: UDIV truncates its operands, every other integer operator its
// result only, and the float operators work in double. A long double holds any 64-bit integer.
long double ComputeAsIntel(Program::Operator op, long double a, long double b) {
  if (!op.integer) {
    return Compute(op.operation, static_cast<double>(a), static_cast<double>(b));
  }
  if (op.operation == kDivide) return std::trunc(Compute(kDivide, std::trunc(a), std::trunc(b)));
  if (a == std::trunc(a) && b == std::trunc(b)) return std::trunc(Compute(op.operation, a, b));
  return std::trunc(Compute(op.operation, static_cast<double>(a), static_cast<double>(b)));
}

int Degree(Program::Operation operation, int left, int right) {
  constexpr int kLimit = 64;
  switch (operation) {
    case kMultiply:
      return std::clamp(left + right, -kLimit, kLimit);
    case kDivide:
      return std::clamp(left - right, -kLimit, kLimit);
    case kAdd:
    case kSubtract:
    case kMin:
    case kMax:
      return std::max(left, right);
    case kShiftLeft:
    case kShiftRight:
      return left;
    default:
      return 0;
  }
}

}  // namespace

std::optional<Program::Operator> Program::FindOperator(std::string_view token) {
  for (const auto& [name, op] : kOperators) {
    if (name == token) return op;
  }
  return std::nullopt;
}

Program::Cell Program::Constant(long double value) {
  cells_.push_back({value, 0});
  return cells_.size() - 1;
}

Program::Cell Program::Apply(Operator op, Cell left, Cell right) {
  if (cells_[left].constant && cells_[right].constant) {
    return Constant(ComputeAsIntel(op, *cells_[left].constant, *cells_[right].constant));
  }
  const Cell result = cells_.size();
  cells_.push_back({.degree = Degree(op.operation, DegreeOf(left), DegreeOf(right))});
  instructions_.push_back({op, left, right, result});
  return result;
}

Program::Cell Program::Truncate(Cell cell) {
  const bool whole =
      cell < kSlots || (!instructions_.empty() && instructions_.back().result == cell &&
                        instructions_.back().op.integer);
  return whole ? cell : Apply({kAdd, true}, cell, Constant(0));
}

std::optional<long double> Program::ConstantAt(Cell cell) const { return cells_[cell].constant; }

std::vector<double> Program::MakeScratch() const {
  std::vector<double> scratch;
  scratch.reserve(cells_.size());
  for (const auto& cell : cells_) scratch.push_back(static_cast<double>(cell.constant.value_or(0)));
  return scratch;
}

void Program::Run(std::span<const uint64_t, kSlots> deltas, std::span<double> scratch) const {
  std::ranges::copy(deltas, scratch.begin());
  for (const auto& [op, left, right, result] : instructions_) {
    scratch[result] = Compute(op.operation, scratch[left], scratch[right]);
  }
}

std::vector<long double> Program::RunAsIntel(std::span<const long double, kSlots> deltas) const {
  std::vector<long double> values(deltas.begin(), deltas.end());
  for (size_t cell = kSlots; cell < cells_.size(); ++cell) {
    values.push_back(cells_[cell].constant.value_or(0));
  }
  for (const auto& [op, left, right, result] : instructions_) {
    values[result] = ComputeAsIntel(op, values[left], values[right]);
  }
  std::vector<long double> outputs;
  outputs.reserve(outputs_.size());
  for (const Cell cell : outputs_) outputs.push_back(values[cell]);
  return outputs;
}

}  // namespace perfcore
