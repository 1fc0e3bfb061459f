#include "symbolicator/session.h"

#include "symbolicate/error.h"

namespace symbolicate {
namespace {

Options with_serial_progress(Options options, std::mutex& mutex) {
  options.progress = [&mutex, tell = std::move(options.progress)](const Progress& progress) {
    if (tell) {
      const std::scoped_lock lock(mutex);
      tell(progress);
    }
  };
  return options;
}

}  // namespace

Session::Session(const Options& given)
    : options(with_serial_progress(given, progress_mutex_)),
      budget(options.jobs),
      context(make_symbol_context(options, budget, scratch)),
      search(context) {}

void Session::check_cancelled() const {
  if (options.cancelled && options.cancelled()) {
    throw Cancelled();
  }
}

}  // namespace symbolicate
