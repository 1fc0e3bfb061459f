#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/json/document.h"
#include "formats/symbols/symbol_file.h"

namespace symbolicate {

enum class ApiVersion { v4, v5 };

/// The addresses of one module, rising and distinct.
struct ApiQuestion {
  const ModuleId* module;
  std::span<const std::uint64_t> addresses;
};

using ApiAnswer = std::variant<Symbols, Miss>;

/// One job, with a stack for each question.
[[nodiscard]] std::string write_api_request(ApiVersion version,
                                            std::span<const ApiQuestion> questions);

/// An answer for each question. Throws Error unless the reply fits the request frame for frame.
[[nodiscard]] std::vector<ApiAnswer> read_api_reply(ApiVersion version, json::Value reply,
                                                    std::span<const ApiQuestion> questions);

/// The reason that a reply gives for refusing a request; else empty.
[[nodiscard]] std::string api_refusal(json::Value reply);

}  // namespace symbolicate
