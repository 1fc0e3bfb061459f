#include "formats/profiles/perf_data/side/embedded_files.h"

#include <protozero/pbf_reader.hpp>

#include "base/bytes/fields.h"

namespace symbolicate::perf_data {
namespace {

using protozero::pbf_reader;

constexpr std::uint32_t number_field(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::varint);
}
constexpr std::uint32_t bytes_field(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::length_delimited);
}

std::string_view text_of(pbf_reader& message) {
  const auto view = message.get_view();
  return {view.data(), view.size()};
}

EmbeddedFile::Type embedded_type(std::uint64_t number) {
  return static_cast<EmbeddedFile::Type>(
      std::min(number, static_cast<std::uint64_t>(EmbeddedFile::Type::unknown)));
}

EmbeddedFile parse_packed_file(Fields fields) {
  EmbeddedFile file{fields.text(), embedded_type(fields.u32()), fields.u64()};
  std::vector<ListedSymbol> symbols;
  for (std::uint32_t count = fields.u32(); count > 0 && !fields.at_end(); --count) {
    symbols.push_back({fields.u64(), fields.u32(), fields.text()});
  }
  file.symbols = SymbolList(std::move(symbols));
  if (file.type != EmbeddedFile::Type::dex && !fields.at_end()) {
    file.code_offset = fields.u64();
  }
  return file;
}

ListedSymbol parse_symbol_message(pbf_reader message) {
  ListedSymbol symbol;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case number_field(1):
        symbol.address = message.get_uint64();
        break;
      case number_field(2):
        symbol.size = message.get_uint64();
        break;
      case bytes_field(3):
        symbol.name = text_of(message);
        break;
      default:
        message.skip();
    }
  }
  return symbol;
}

EmbeddedFile parse_file_message(pbf_reader message) {
  EmbeddedFile file{.type = EmbeddedFile::Type::kernel};
  std::vector<ListedSymbol> symbols;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case bytes_field(1):
        file.path = text_of(message);
        break;
      case number_field(2):
        file.type = embedded_type(message.get_uint64());
        break;
      case number_field(3):
        file.code_address = message.get_uint64();
        break;
      case bytes_field(4):
        symbols.push_back(parse_symbol_message(message.get_message()));
        break;
      case bytes_field(6):
      case bytes_field(7): {
        pbf_reader layout = message.get_message();
        file.code_offset =
            layout.next(1, protozero::pbf_wire_type::varint) ? layout.get_uint64() : 0;
        break;
      }
      default:
        message.skip();
    }
  }
  file.symbols = SymbolList(std::move(symbols));
  return file;
}

}  // namespace

EmbeddedFiles read_embedded_files(const Features& features) {
  EmbeddedFiles files;
  const auto add = [&](EmbeddedFile file) {
    if (file.code_offset == ~std::uint64_t{0}) {
      file.code_offset.reset();
    }
    const std::string_view path = file.path;
    files[path] = std::move(file);
  };
  for (Fields entries(features.symbol_files); !entries.at_end();) {
    add(parse_packed_file(Fields(entries.bytes(entries.u32()))));
  }
  for (Fields entries(features.symbol_files2); !entries.at_end();) {
    const std::string_view entry = entries.bytes(entries.u32());
    try {
      add(parse_file_message({entry.data(), entry.size()}));
    } catch (const protozero::exception&) {
      continue;  // Its frames stay addresses, and the report says so.
    }
  }
  return files;
}

}  // namespace symbolicate::perf_data
