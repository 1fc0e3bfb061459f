#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/os/file.h"

namespace symbolicate {

/// One end of a stream of bytes between a process and its child, which can also hand over open
/// files. One thread may send while another receives.
class Channel {
 public:
  /// In a program that was started as a `ChildProcess`.
  [[nodiscard]] static Channel to_parent();
  /// What this folder's implementations keep of one end.
  struct Native;
  explicit Channel(std::shared_ptr<Native> end) : end_(std::move(end)) {}

  /// Sends all of `bytes`, and with the first of them `file`. False if the other side has gone.
  [[nodiscard]] bool send(std::string_view bytes, const File* file = nullptr) const;
  /// Waits for some bytes, and returns how many; 0 if the other side has gone. Sets `file` if one
  /// came with them.
  [[nodiscard]] std::size_t receive(std::span<char> into, std::optional<File>& file) const;
  /// False if `receive` would still wait after that time.
  [[nodiscard]] bool await_input(std::chrono::milliseconds limit) const;
  /// Returns once the other side has gone, whatever is still unread.
  void await_hangup() const;

 private:
  std::shared_ptr<Native> end_;
};

}  // namespace symbolicate
