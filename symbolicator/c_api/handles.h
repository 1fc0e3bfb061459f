#pragma once

#include <memory>
#include <optional>
#include <string>

#include "symbolicate/symbolicate_c.h"
#include "symbolicate/symbolicator.h"
#include "symbolicator/c_api/commands.h"

// What the opaque types of symbolicate_c.h hold, and how its functions keep exceptions in.

struct symbolicate_options {
  /// Lets go of the symbols that were kept.
  symbolicate::Options& edit() {
    kept.reset();
    return value;
  }
  /// For one call.
  [[nodiscard]] symbolicate::Symbolicator symbolicator() const {
    const symbolicate::Symbolicator fresh(value);  // It checks that the paths are still there.
    return kept.value_or(fresh);
  }

  symbolicate::Options value;
  std::optional<symbolicate::Symbolicator> kept;
};

struct symbolicate_job {
  symbolicate::c_api::Request value;
};

struct symbolicate_report {
  explicit symbolicate_report(symbolicate::c_api::Outcome outcome)
      : exit_code(symbolicate::exit_code(outcome.report)),
        output(outcome.report.output),
        json(to_json(outcome.report)),
        answers(std::move(outcome.answers)) {}

  int exit_code;
  std::string output;
  std::string json;
  symbolicate::c_api::Answers answers;
};

namespace symbolicate::c_api {

/// Notes the exception in flight as this thread's last error.
symbolicate_status note_failure() noexcept;

/// Runs `step`, if none of the pointers that it needs is null.
template <typename Step, typename... Pointers>
symbolicate_status guarded(const Step& step, Pointers... needed) noexcept {
  try {
    if (((needed == nullptr) || ... || false)) {
      throw UsageError("a required argument is null");
    }
    step();
    return SYMBOLICATE_OK;
  } catch (...) {
    return note_failure();
  }
}

/// Sets `*result` to a handle of what `make` returns, or to null.
template <typename Handle, typename Make, typename... Pointers>
symbolicate_status create(Handle** result, const Make& make, Pointers... needed) noexcept {
  if (result != nullptr) {
    *result = nullptr;
  }
  return guarded([&] { *result = std::make_unique<Handle>(make()).release(); }, result, needed...);
}

}  // namespace symbolicate::c_api
