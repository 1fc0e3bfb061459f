#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "symbolicate/error.h"
#include "symbolicate/report.h"

/// Turns the protocol's messages into bytes and back. Both sides run on one machine, so plain
/// values travel as they lie in memory. A message lists its members in `fields`.
namespace symbolicate::protocol {

template <typename Direction>
struct Coder {
  template <typename... Values>
  void operator()(Values&... values) {
    (code(values), ...);
  }

 private:
  template <typename... Kinds>
  void code(std::variant<Kinds...>& value) {
    std::uint64_t kind = value.index();
    code(kind);
    if (kind != value.index()) {
      const std::array<std::variant<Kinds...>, sizeof...(Kinds)> blanks{Kinds{}...};
      value = blanks.at(kind);
    }
    std::visit([this](auto& chosen) { this->code(chosen); }, value);
  }

  template <typename Value>
  void code(Value& value) {
    auto& self = static_cast<Direction&>(*this);
    if constexpr (std::is_empty_v<Value>) {
      return;
    } else if constexpr (std::is_trivially_copyable_v<Value>) {
      self.copy(&value, sizeof value);
    } else if constexpr (std::is_same_v<Value, Warning>) {
      auto& [its_code, message, note] = value;  // A new member stops this from compiling.
      self(its_code, message, note);
    } else if constexpr (requires { value.size(); }) {
      std::uint64_t count = value.size();
      self(count);
      self.check_count(count);
      value.resize(count);
      if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
        self.copy(value.data(), count * sizeof(typename Value::value_type));
      } else {
        for (auto& element : value) {
          self(element);
        }
      }
    } else {
      value.fields(self);
    }
  }
};

struct Encoder : Coder<Encoder> {
  std::string bytes;

  void copy(const void* from, std::size_t size) {
    bytes += std::string_view(static_cast<const char*>(from), size);
  }
  static void check_count(std::uint64_t /*count*/) {}
};

struct Decoder : Coder<Decoder> {
  std::string_view bytes;

  void copy(void* to, std::size_t size) {
    check_count(size);
    bytes.remove_prefix(bytes.copy(static_cast<char*>(to), size));
  }
  void check_count(std::uint64_t count) const {
    if (count > bytes.size()) {
      throw Error("the worker's answer is garbled");
    }
  }
};

template <typename Message>
[[nodiscard]] std::string encode(Message message) {
  Encoder encoder;
  encoder(message);
  return std::move(encoder.bytes);
}

template <typename Message>
[[nodiscard]] Message decode(std::string_view bytes) {
  if constexpr (std::is_same_v<Message, std::string_view>) {
    return bytes;  // Text travels as it is.
  } else {
    Decoder decoder{{}, bytes};
    Message message{};
    decoder(message);
    return message;
  }
}

}  // namespace symbolicate::protocol
