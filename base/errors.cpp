#include "base/errors.h"

#include <cerrno>
#include <new>
#include <system_error>

namespace symbolicate {

std::string describe_failure() {
  try {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (const std::bad_alloc&) {
    return "out of memory";
  } catch (const std::exception& error) {
    return error.what();
  }
}

void throw_system_error(std::string_view action) {
  const int code = errno;
  throw Error(std::string(action) + ": " + std::generic_category().message(code));
}

}  // namespace symbolicate
