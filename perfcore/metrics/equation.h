#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "perfcore/metrics/program.h"

namespace perfcore {

// Intel's longest equation has about 300 characters and keeps 10 operands waiting.
inline constexpr size_t kMaxEquationLength = 4096;
inline constexpr size_t kMaxEquationNesting = 64;

// Empty where the value needs something that is not to be had from a stream on this device.
using Operand = std::optional<Program::Cell>;

// Gives the value of a $Name, without its $. Throws FormatError if there is none of that name.
using NameResolver = std::function<Operand(std::string_view name)>;

// Adds one equation, in Intel's postfix notation, to `program`. Throws FormatError.
Operand CompileEquation(std::string_view text, const Layout& layout, const NameResolver& resolve,
                        Program& program);

}  // namespace perfcore
