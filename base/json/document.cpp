#include "base/json/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "symbolicate/error.h"

namespace symbolicate::json {
namespace {

/// No profile has one value this long, and a decompression bomb usually does.
constexpr std::size_t max_value_size = std::size_t{256} << 20;

/// How much to keep of a cut container in which no other is open: up to its last complete value.
/// A string that itself holds a JSON object is kept too, since reading it will notice the cut.
struct Remainder {
  std::size_t size;
  bool needs_quote;
};

Remainder complete_part(std::string_view text) {
  Cursor cursor(text.substr(1), text.data());
  const auto offset = [&] { return static_cast<std::size_t>(cursor.position() - text.data()); };
  std::size_t complete = 1;
  bool in_nested_json = false;
  try {
    do {
      if (text[0] == '{') {
        in_nested_json = false;
        cursor.escaped_string();
        cursor.expect(':');
      }
      cursor.peek();
      in_nested_json = text[0] == '[' && text.substr(offset()).starts_with("\"{\\\"");
      const bool is_number = Value(cursor.skip()).is_number();
      if (!is_number || offset() < text.size()) {  // "12" may have been "1234".
        complete = offset();
      }
    } while (cursor.consume(','));
  } catch (const Error&) {
    return {in_nested_json ? offset() : complete, in_nested_json};
  }
  return {complete, false};
}

}  // namespace

Document::Document(Buffer text) : text_(std::move(text)) {
  BracketScanner scanner;
  settle(scanner);
}

Document::Document(Stream& stream) {
  BracketScanner scanner;
  std::size_t last_comma = 0;
  for (std::size_t seen = 0; read_more(stream, text_); seen = text_.size()) {
    scanner.scan(text());  // While the new part is still in the processor's cache.
    if (text().find(',', seen) != std::string_view::npos) {
      last_comma = text_.size();
    } else if (text_.size() - last_comma > max_value_size) {
      throw Error(
          fmt::format("one value is longer than the limit of {} MiB", max_value_size >> 20));
    }
  }
  settle(scanner);
}

void Document::settle(BracketScanner& scanner) {
  // A stream is read into ample room, and a merge holds thousands of small profiles at once.
  if (constexpr std::size_t small = std::size_t{256} << 10; text_.size() < small) {
    text_ = Buffer(text());
  }
  scanner.finish(text());
  extents_ = std::move(scanner.extents);
  intact_size_ = text_.size();
  if (!scanner.open().empty()) {
    close_cut_text(scanner.open());
  }
  std::ranges::sort(extents_, {}, &Extent::open);
  Cursor cursor(text());
  root_ = Value({}, this).take(cursor).raw();
  if (!trim({cursor.position(), text().data() + text_.size()}).empty()) {
    cursor.fail("text follows the end of the JSON");
  }
}

void Document::close_cut_text(std::span<const std::size_t> open) {
  cut_at_ = text_.size();
  const Remainder kept = complete_part(text().substr(open.back()));
  intact_size_ = open.back() + kept.size;
  text_.resize(intact_size_);
  text_.append(kept.needs_quote ? "\"" : "");
  std::for_each(open.rbegin(), open.rend(), [&](std::size_t start) {
    extents_.push_back({start, text_.size()});
    text_.append(text()[start] == '{' ? "}" : "]");
  });
}

const char* Document::end_of(const char* start) const {
  const auto offset = static_cast<std::size_t>(start - text().data());
  const auto extent = std::ranges::lower_bound(extents_, offset, {}, &Extent::open);
  return extent != extents_.end() && extent->open == offset ? &text()[extent->close] + 1 : nullptr;
}

Value Value::take(Cursor& cursor) const {
  const char first = cursor.peek();
  if (document_ != nullptr && (first == '{' || first == '[')) {
    const char* const start = cursor.position();
    if (const char* const end = document_->end_of(start)) {
      cursor.move_to(end);
      return Value({start, end}, document_);
    }
  }
  return Value(cursor.skip(), document_);
}

Cursor Value::cursor() const {
  return Cursor(text_, document_ != nullptr ? document_->text().data() : nullptr);
}

bool Value::is_number() const {
  return !text_.empty() && (text_[0] == '-' || (text_[0] >= '0' && text_[0] <= '9'));
}

bool Value::is_cut() const {
  return document_ != nullptr && !text_.empty() &&
         text_.data() + text_.size() > document_->text().data() + document_->intact_size_;
}

Value Value::operator[](std::string_view key) const {
  Cursor members = cursor();
  if (!members.consume('{') || members.consume('}')) {
    return {};
  }
  do {
    const bool found = members.escaped_string() == key;
    members.expect(':');
    if (const Value value = take(members); found) {
      return value;
    }
  } while (members.consume(','));
  members.expect('}');
  return {};
}

std::vector<Member> Value::members() const {
  std::vector<Member> result;
  if (Cursor all = cursor(); is_object()) {
    all.object([&](std::string_view key) { result.push_back({key, take(all)}); });
  }
  return result;
}

std::vector<Value> Value::elements() const {
  std::vector<Value> result;
  if (Cursor all = cursor(); is_array()) {
    all.array([&] { result.push_back(take(all)); });
  }
  return result;
}

std::optional<double> Value::number() const {
  return is_number() ? std::optional(cursor().number()) : std::nullopt;
}

std::optional<std::uint64_t> Value::unsigned_integer() const {
  if (const auto exact = parse_decimal(text_)) {
    return exact;
  }
  const double value = number().value_or(-1);  // Such as "4.0" or "1e3".
  return value >= 0 && value < 0x1p64 && value == std::floor(value)
             ? std::optional(static_cast<std::uint64_t>(value))
             : std::nullopt;
}

std::string Value::text() const {
  std::string storage;
  return std::string(is_string() ? cursor().string(storage) : is_number() ? text_ : "");
}

std::string_view Value::validated() const { return text_.empty() ? text_ : cursor().skip(); }

}  // namespace symbolicate::json
