#include "perfcore/accumulation/owner.h"

#include "perfcore/io/text.h"

namespace perfcore {

std::string Owner::Name() const {
  if (is_context()) return Hex(value_);
  if (*this == Idle()) return "idle";
  return *this == Unknown() ? "unknown" : "other";
}

}  // namespace perfcore
