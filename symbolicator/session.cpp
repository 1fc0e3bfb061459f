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

Session::Session(const Symbolicator& symbolicator)
    : Session(symbolicator.store_, symbolicator.options()) {}

Session::Session(std::shared_ptr<SymbolStore> its_store, const Options& given)
    : store(std::move(its_store)),
      options(with_serial_progress(given, progress_mutex_)),
      budget(store->budget()),
      context{options, budget, scratch, store},
      search(context) {}

void Session::check_cancelled() const {
  if (options.cancelled && options.cancelled()) {
    throw Cancelled();
  }
}

}  // namespace symbolicate
