#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes/stream.h"
#include "base/json/brackets.h"
#include "base/json/cursor.h"

namespace symbolicate::json {

class Document;
struct Member;

/// The text of one JSON value, parsed only as far as it is asked about. An absent value, and one of
/// another type than is asked for, gives nothing: `root["meta"]["interval"].number()` cannot throw
/// for want of a key. Bad syntax does throw.
class Value {
 public:
  Value() = default;
  /// `text` is exactly one value, such as a marker's payload or what `Cursor::skip` returned.
  explicit Value(std::string_view text, const Document* document = nullptr)
      : text_(text), document_(document) {}

  /// Whether it is there and not null.
  explicit operator bool() const { return !text_.empty() && text_[0] != 'n'; }
  [[nodiscard]] bool is_object() const { return text_.starts_with('{'); }
  [[nodiscard]] bool is_array() const { return text_.starts_with('['); }
  [[nodiscard]] bool is_string() const { return text_.starts_with('"'); }
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] bool is_true() const { return text_ == "true"; }
  /// Whether the file ended inside this array or object, so that only its start is here.
  [[nodiscard]] bool is_cut() const;

  /// The first member of that key, in time linear in the members before it.
  [[nodiscard]] Value operator[](std::string_view key) const;
  [[nodiscard]] std::vector<Member> members() const;
  [[nodiscard]] std::vector<Value> elements() const;

  [[nodiscard]] std::optional<double> number() const;
  /// Exact for all 64 bits. Nothing for a negative or fractional number.
  [[nodiscard]] std::optional<std::uint64_t> unsigned_integer() const;
  /// A string's value, or a number's text, since ids come as either; else empty.
  [[nodiscard]] std::string text() const;

  [[nodiscard]] std::string_view raw() const { return text_; }
  /// `raw`, after checking all of its syntax: for text that is passed on to an output.
  [[nodiscard]] std::string_view validated() const;
  [[nodiscard]] Cursor cursor() const;

 private:
  friend class Document;
  Value take(Cursor& cursor) const;

  std::string_view text_;
  const Document* document_ = nullptr;
};

struct Member {
  std::string_view key;  ///< Still escaped.
  Value value;
};

/// A JSON text and where its large arrays and objects end, so that a `Value` steps over them at no
/// cost. A text that is cut short is closed after its last complete value.
class Document {
 public:
  /// Throws Error if brackets nest deeper than `max_depth`, or text follows the end.
  explicit Document(Buffer text);
  /// Reads the rest of `stream`, and stops early at what cannot be a profile's JSON.
  explicit Document(Stream& stream);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  [[nodiscard]] Value root() const { return Value(root_, this); }
  [[nodiscard]] std::string_view text() const { return text_.view(); }
  /// The length of the text as it was given, if that was cut short.
  [[nodiscard]] std::optional<std::size_t> cut_at() const { return cut_at_; }

 private:
  friend class Value;

  void settle(BracketScanner& scanner);
  void close_cut_text(std::span<const std::size_t> open);
  /// Just past the large container that opens at `start`; null if there is none.
  [[nodiscard]] const char* end_of(const char* start) const;

  Buffer text_;
  std::string_view root_;
  std::vector<Extent> extents_;
  std::optional<std::size_t> cut_at_;
  std::size_t intact_size_ = 0;
};

}  // namespace symbolicate::json
