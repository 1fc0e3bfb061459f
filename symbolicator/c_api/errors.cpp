#include <array>
#include <cstring>
#include <new>

#include "base/errors.h"
#include "symbolicator/c_api/handles.h"

namespace symbolicate::c_api {
namespace {

/// Of a fixed size, so that reporting a lack of memory needs none.
thread_local std::array<char, 4096> last_error;
thread_local symbolicate_fault last_fault = SYMBOLICATE_FAULT_DATA;

symbolicate_status note(symbolicate_status status, const char* message,
                        ErrorKind kind = ErrorKind::data) noexcept {
  std::strncpy(last_error.data(), message, last_error.size() - 1);
  last_fault = kind == ErrorKind::machine   ? SYMBOLICATE_FAULT_MACHINE
               : kind == ErrorKind::network ? SYMBOLICATE_FAULT_NETWORK
                                            : SYMBOLICATE_FAULT_DATA;
  return status;
}

}  // namespace

symbolicate_status note_failure() noexcept {
  try {
    throw;
  } catch (const Cancelled& cancelled) {
    return note(SYMBOLICATE_CANCELLED, cancelled.what());
  } catch (const UsageError& error) {
    return note(SYMBOLICATE_USAGE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return note(SYMBOLICATE_ERROR, "out of memory", ErrorKind::machine);
  } catch (const std::exception& error) {
    return note(SYMBOLICATE_ERROR, error.what(), kind_of(error));
  } catch (...) {
    return note(SYMBOLICATE_ERROR, "a callback threw an exception");
  }
}

}  // namespace symbolicate::c_api

const char* symbolicate_last_error() { return symbolicate::c_api::last_error.data(); }

symbolicate_fault symbolicate_last_fault() { return symbolicate::c_api::last_fault; }
