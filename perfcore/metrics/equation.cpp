#include "perfcore/metrics/equation.h"

#include <string>
#include <vector>

#include "perfcore/error.h"
#include "perfcore/io/text.h"

namespace perfcore {
namespace {

Operand CompileRead(std::string_view bank, std::string_view index, const Layout& layout) {
  // PERFCNT names registers that only a query reads. No report holds them.
  if (bank == "PERFCNT") return std::nullopt;
  const auto number = ParseNumber(index);
  const auto slot = number ? layout.Slot(bank, *number) : std::nullopt;
  if (!slot) {
    throw FormatError(std::string(layout.name) + " reports have no counter '" + std::string(bank) +
                      " " + std::string(index) + "'");
  }
  return *slot;
}

}  // namespace

Operand CompileEquation(std::string_view text, const Layout& layout, const NameResolver& resolve,
                        Program& program) {
  if (text.size() > kMaxEquationLength) {
    throw FormatError("the equation is longer than the limit of " +
                      std::to_string(kMaxEquationLength) + " characters");
  }
  const auto tokens = Split(text, kWhitespace);
  std::vector<Operand> stack;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view token = tokens[i];
    if (i + 2 < tokens.size() && tokens[i + 2] == "READ") {
      stack.push_back(CompileRead(token, tokens[i + 1], layout));
      i += 2;
    } else if (token.starts_with('$')) {
      stack.push_back(resolve(token.substr(1)));
    } else if (const auto number = token == "true" ? 1 : ParseNumber(token)) {
      stack.emplace_back(program.Constant(*number));
    } else if (const auto op = Program::FindOperator(token)) {
      if (stack.size() < 2) throw FormatError(std::string(token) + " needs two operands");
      const Operand right = stack.back();
      stack.pop_back();
      Operand& left = stack.back();
      left = left && right ? Operand(program.Apply(*op, *left, *right)) : std::nullopt;
    } else {
      throw FormatError("'" + std::string(token) + "' is no number, $name, READ or operator");
    }
    if (stack.size() > kMaxEquationNesting) {
      throw FormatError("the equation nests deeper than the limit of " +
                        std::to_string(kMaxEquationNesting) + " operands");
    }
  }
  if (stack.size() != 1) {
    throw FormatError("the equation leaves " + std::to_string(stack.size()) + " values, not one");
  }
  return stack.front();
}

}  // namespace perfcore
