#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/interner.h"
#include "base/json/document.h"
#include "fetch/remote/api_messages.h"

namespace symbolicate::server {

/// A module, spelled as the client spelled it.
struct RequestModule {
  std::string name{};
  std::string id{};
};

struct RequestFrame {
  Index module = no_index;  ///< In its job's `modules`; none for the index -1.
  std::uint64_t address = 0;
};

struct RequestJob {
  std::vector<RequestModule> modules{};
  std::vector<RequestFrame> frames{};     ///< Of all stacks, one after the other.
  std::vector<std::size_t> stack_ends{};  ///< In `frames`.
};

/// The address -1, which clients send for a frame that they could not place.
inline constexpr std::uint64_t unknown_address = ~std::uint64_t{0};

/// The JSON object that a request must be. Throws Error if it is anything else.
[[nodiscard]] json::Value parse_object(std::string_view body);
/// The jobs of a request, every index checked. Throws an Error that names the fault and its place.
[[nodiscard]] std::vector<RequestJob> parse_request(ApiVersion version, std::string_view body);

}  // namespace symbolicate::server
