#pragma once

#include <stdexcept>

#include "symbolicate/export.h"

namespace symbolicate {

/// Reads from the outside in: "run.zip: page_3.json: byte 812: unterminated string".
/// The class is the error's kind. One of none of the classes below is a fault of the data.
class SYMBOLICATE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The request itself is wrong: options that contradict each other, or a path that does not exist.
class SYMBOLICATE_API UsageError : public Error {
 public:
  using Error::Error;
};

/// This machine failed, whatever the data: a full disk, too few descriptors, no worker program.
class SYMBOLICATE_API MachineError : public Error {
 public:
  using Error::Error;
};

/// A server could not be reached, or did not answer as it should.
class SYMBOLICATE_API NetworkError : public Error {
 public:
  using Error::Error;
};

/// `Options::cancelled` returned true. Not an `Error`, since nothing went wrong.
class SYMBOLICATE_API Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace symbolicate
