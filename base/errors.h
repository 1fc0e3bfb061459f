#pragma once

#include <concepts>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "symbolicate/error.h"

namespace symbolicate {

/// Runs `step`, putting `where` in front of any Error, so that a parser need not know its file.
template <std::invocable Step>
decltype(auto) with_context(std::string_view where, Step&& step) {
  try {
    return std::forward<Step>(step)();
  } catch (const UsageError& error) {
    throw UsageError(std::string(where) + ": " + error.what());
  } catch (const Error& error) {
    throw Error(std::string(where) + ": " + error.what());
  }
}

/// Describes the exception in flight for a report, where one failure must not end the run.
/// Rethrows what must end it: `Cancelled` and `UsageError`.
[[nodiscard]] std::string describe_failure();

/// Throws an Error of `action` and the text of `errno`: "cannot write: No space left on device".
[[noreturn]] void throw_system_error(std::string_view action);

}  // namespace symbolicate
