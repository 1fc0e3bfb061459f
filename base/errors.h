#pragma once

#include <concepts>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "symbolicate/error.h"

namespace symbolicate {

/// Who is at fault. Each kind is thrown as its class: `Error`, `MachineError`, and so on.
enum class ErrorKind : std::uint8_t { data, machine, network, usage };

/// A want of memory or threads counts as a fault of the machine too.
[[nodiscard]] ErrorKind kind_of(const std::exception& error);
[[noreturn]] void throw_error(ErrorKind kind, const std::string& message);

/// Runs `step`, putting `where` in front of any Error, so that a parser need not know its file.
/// The error keeps its kind.
template <std::invocable Step>
decltype(auto) with_context(std::string_view where, Step&& step) {
  try {
    return std::forward<Step>(step)();
  } catch (const Error& error) {
    throw_error(kind_of(error), std::string(where) + ": " + error.what());
  }
}

/// For a handler that goes on without a file or a server: rethrows the exception in flight unless
/// the data or the network is to blame for it.
void rethrow_if_fatal();

/// Its message, which for a shortage that the standard library reports also has the remedy.
[[nodiscard]] std::string describe(const std::exception& error);

/// Describes the exception in flight for a report, where one failure must not end the run.
/// Rethrows what must end it: `Cancelled` and `UsageError`.
[[nodiscard]] std::string describe_failure();

/// Whether the system's `cause` is a fault of this machine whatever was being done.
[[nodiscard]] bool is_machine_fault(std::error_code cause);

/// Throws `action`, the system's cause, and its remedy if it has one. A shortage, such as of disk
/// space or descriptors, is a `MachineError`; any other cause is of the kind `otherwise`.
[[noreturn]] void throw_system_error(std::string_view action, std::error_code cause,
                                     ErrorKind otherwise = ErrorKind::data);
/// The same, for the cause in `errno`.
[[noreturn]] void throw_system_error(std::string_view action,
                                     ErrorKind otherwise = ErrorKind::data);

}  // namespace symbolicate
