#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>

#include <optional>
#include <utility>

#include "symbolicate/error.h"

/// LLVM's errors, as ours. LLVM is built without exceptions: never throw through its callbacks.
namespace symbolicate::worker {

inline void check(llvm::Error error) {
  if (error) {
    throw Error(llvm::toString(std::move(error)));
  }
}

template <typename Value>
Value check(llvm::Expected<Value> expected) {
  check(expected.takeError());
  return std::forward<Value>(*expected);
}

/// For what may be absent or damaged without harm to the rest.
template <typename Value>
Value or_empty(llvm::Expected<Value> expected) {
  return llvm::expectedToOptional(std::move(expected)).value_or(Value{});
}

}  // namespace symbolicate::worker
