#include "formats/profiles/perf_data/side/early_kallsyms.h"

#include "base/bytes/file_ref.h"
#include "base/os/environment.h"
#include "symbolicate/error.h"

namespace symbolicate::perf_data {
namespace {

class CancellableStream final : public Stream {
 public:
  CancellableStream(std::unique_ptr<Stream> source, const std::atomic<bool>& is_cancelled)
      : source_(std::move(source)), is_cancelled_(is_cancelled) {}

  std::size_t read(std::span<char> into) override {
    if (is_cancelled_) {
      throw Error("it is not needed");
    }
    return source_->read(into);
  }

 private:
  std::unique_ptr<Stream> source_;
  const std::atomic<bool>& is_cancelled_;
};

}  // namespace

EarlyKallsyms::EarlyKallsyms(const ReadContext& context) {
  if (!context.options.system || !has_kernel_files() || !is_regular_file(own_kallsyms_path)) {
    return;
  }
  context.budget.try_start(reading_, [this] {
    try {
      CancellableStream text(file_on_disk(own_kallsyms_path).open(), is_cancelled_);
      list_.emplace(text);
    } catch (const Error&) {
      list_.reset();  // Whoever needs it tries again, and reports it.
    }
  });
}

std::optional<Kallsyms> EarlyKallsyms::take() {
  reading_.wait();
  return std::move(list_);
}

}  // namespace symbolicate::perf_data
