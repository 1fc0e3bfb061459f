#include "base/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <new>

namespace symbolicate {
namespace {

struct MachineFault {
  std::errc cause;
  std::string_view remedy;
};

/// The causes that are faults of this machine, whatever was being done.
constexpr auto machine_faults = std::to_array<MachineFault>({
    {std::errc::no_space_on_device, "free some space there"},
    {std::errc::file_too_large, "raise the limit on the size of files (ulimit -f)"},
    {std::errc::read_only_file_system, "choose a place that can be written"},
    {std::errc::too_many_files_open, "raise the limit on open files (ulimit -n)"},
    {std::errc::too_many_files_open_in_system, "raise the system's limit on open files"},
    {std::errc::not_enough_memory, "free some memory, or raise its limit (ulimit -v)"},
    {std::errc::resource_unavailable_try_again,
     "raise the limit on processes and threads (ulimit -u)"},
    {std::errc::io_error, "check the disk"},
});

const MachineFault* machine_fault(std::error_code cause) {
  const auto* const found = std::ranges::find_if(
      machine_faults, [&](const MachineFault& fault) { return cause == fault.cause; });
  return found == machine_faults.end() ? nullptr : found;
}

template <typename Class>
bool is_a(const std::exception& error) {
  return dynamic_cast<const Class*>(&error) != nullptr;
}

}  // namespace

ErrorKind kind_of(const std::exception& error) {
  const auto* const system = dynamic_cast<const std::system_error*>(&error);
  if (is_a<MachineError>(error) || is_a<std::bad_alloc>(error) ||
      (system != nullptr && is_machine_fault(system->code()))) {
    return ErrorKind::machine;
  }
  if (is_a<NetworkError>(error)) {
    return ErrorKind::network;
  }
  return is_a<UsageError>(error) ? ErrorKind::usage : ErrorKind::data;
}

void throw_error(ErrorKind kind, const std::string& message) {
  switch (kind) {
    case ErrorKind::machine:
      throw MachineError(message);
    case ErrorKind::network:
      throw NetworkError(message);
    case ErrorKind::usage:
      throw UsageError(message);
    case ErrorKind::data:
      break;
  }
  throw Error(message);
}

void rethrow_if_fatal() {
  try {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    if (const ErrorKind kind = kind_of(error);
        kind == ErrorKind::machine || kind == ErrorKind::usage) {
      throw;
    }
  }
}

std::string describe(const std::exception& error) {
  if (is_a<std::bad_alloc>(error)) {
    return "out of memory";
  }
  // The standard library says this only when it cannot start a thread.
  const auto* const system = dynamic_cast<const std::system_error*>(&error);
  if (system != nullptr && system->code() == std::errc::resource_unavailable_try_again) {
    return fmt::format("cannot start a thread: {}; {}", error.what(),
                       machine_fault(system->code())->remedy);
  }
  return error.what();
}

std::string describe_failure() {
  try {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    return describe(error);
  }
}

bool is_machine_fault(std::error_code cause) { return machine_fault(cause) != nullptr; }

void throw_system_error(std::string_view action, std::error_code cause, ErrorKind otherwise) {
  const std::string message = fmt::format("{}: {}", action, cause.message());
  if (const MachineFault* const fault = machine_fault(cause)) {
    throw MachineError(fmt::format("{}; {}", message, fault->remedy));
  }
  throw_error(otherwise, message);
}

void throw_system_error(std::string_view action, ErrorKind otherwise) {
  throw_system_error(action, {errno, std::generic_category()}, otherwise);
}

}  // namespace symbolicate
