#pragma once

#include <stdexcept>

#include "symbolicate/export.h"

namespace symbolicate {

/// Reads from the outside in: "run.zip: page_3.json: byte 812: unterminated string".
class SYMBOLICATE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The request itself is wrong: options that contradict each other, or a path that does not exist.
class SYMBOLICATE_API UsageError : public Error {
 public:
  using Error::Error;
};

/// `Options::cancelled` returned true. Not an `Error`, since nothing went wrong.
class SYMBOLICATE_API Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace symbolicate
