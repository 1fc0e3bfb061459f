#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace symbolicate {

enum class Tone { plain, muted, good, bad };

struct Cell {
  std::string text{};  ///< Any bytes.
  Tone tone = Tone::plain;
};

struct Column {
  enum class Kind {
    number,
    words,  ///< Our own.
    name,   ///< From a profile.
    prose,  ///< Sentences that quote a profile.
  };
  std::string title;
  Kind kind = Kind::number;
};

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows{};
};

/// Something for a person to read, whatever its markup.
class Document {
 public:
  virtual ~Document() = default;
  /// Headings and paragraphs are in our own words; what comes from a profile goes in tables.
  virtual void heading(std::string_view words) = 0;
  virtual void paragraph(std::string_view words, Tone tone = Tone::plain) = 0;
  virtual void table(const Table& table) = 0;
};

/// For a terminal.
class TextDocument final : public Document {
 public:
  void heading(std::string_view words) override;
  void paragraph(std::string_view words, Tone tone) override;
  void table(const Table& table) override;

  std::string text;

 private:
  void start_block();
};

/// GitHub's flavour, for a review comment.
class MarkdownDocument final : public Document {
 public:
  void heading(std::string_view words) override;
  void paragraph(std::string_view words, Tone tone) override;
  void table(const Table& table) override;

  std::string text;
};

}  // namespace symbolicate
