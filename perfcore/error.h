#pragma once

#include <stdexcept>

namespace perfcore {

// A recording, a definitions file or a kernel reply that is not what its format promises.
// Calls that the kernel refuses throw std::system_error with its errno instead.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace perfcore
