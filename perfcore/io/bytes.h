#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <span>

#include "perfcore/error.h"

namespace perfcore {

static_assert(std::endian::native == std::endian::little, "OA data is little-endian");

// For hot loops whose caller has checked the bounds.
template <class T>
T Load(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <class T>
T Load(std::span<const std::byte> bytes, size_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) {
    throw FormatError("a structure is shorter than its fields");
  }
  return Load<T>(bytes.data() + offset);
}

template <class T>
void Store(std::byte* at, const T& value) {
  std::memcpy(at, &value, sizeof value);
}

template <class T>
std::span<const std::byte> BytesOf(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

}  // namespace perfcore
