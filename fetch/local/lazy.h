#pragma once

#include <mutex>
#include <optional>

namespace symbolicate {

/// A value that the first thread to need it makes, while the others wait.
template <typename Value>
class Lazy {
 public:
  template <typename Make>
  const Value& get(const Make& make) const {
    const std::lock_guard lock(mutex_);
    if (!value_) {
      value_.emplace(make());
    }
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<Value> value_;
};

}  // namespace symbolicate
