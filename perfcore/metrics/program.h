#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "perfcore/report/layout.h"

namespace perfcore {

// The equations of a set, compiled to one list of three-address instructions. Its cells are the
// report's slots, then constants and results. Whatever depends on the device alone is folded.
class Program {
 public:
  using Cell = uint32_t;

  enum class Operation : uint8_t {
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kMin,
    kMax,
    kAnd,
    kOr,
    kShiftLeft,
    kShiftRight,
    kGreater,
    kGreaterEqual,
    kLess,
    kLessEqual,
    kEqual,
    kBoth,
  };

  struct Operator {
    Operation operation;
    bool integer;
  };

  static std::optional<Operator> FindOperator(std::string_view token);

  Cell Constant(long double value);
  Cell Apply(Operator op, Cell left, Cell right);
  // A counter's value as its declared type has it.
  Cell Truncate(Cell cell);
  void AddOutput(Cell cell) { outputs_.push_back(cell); }

  std::optional<long double> ConstantAt(Cell cell) const;
  // 1 for what grows with the span of time, 0 for a quotient of two such things.
  int DegreeOf(Cell cell) const { return cells_[cell].degree; }

  // Working memory for Run, which leaves the constants in it alone.
  std::vector<double> MakeScratch() const;

  // In real numbers, so that summing short windows loses nothing to integer division.
  void Run(std::span<const uint64_t, kSlots> deltas, std::span<double> scratch) const;
  double Output(std::span<const double> scratch, size_t counter) const {
    return scratch[outputs_[counter]];
  }

  // With the truncations of Intel's tools, but without their wrap at 2^64 or below zero.
  std::vector<long double> RunAsIntel(std::span<const long double, kSlots> deltas) const;

 private:
  struct CellInfo {
    std::optional<long double> constant;
    int degree = 1;
  };
  struct Instruction {
    Operator op;
    Cell left;
    Cell right;
    Cell result;
  };

  std::vector<CellInfo> cells_{kSlots};
  std::vector<Instruction> instructions_;
  std::vector<Cell> outputs_;
};

}  // namespace perfcore
