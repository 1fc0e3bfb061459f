#include "base/os/encoding.h"

#include <fmt/core.h>

#include <cstring>
#include <map>

#include "base/os/windows/system.h"
#include "base/scan.h"
#include "base/text.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

// Windows has numbers for UTF-16, but does not convert it as a code page.
constexpr UINT utf16_by_mark = 1;
constexpr UINT utf16_little = 1200;
constexpr UINT utf16_big = 1201;

/// By the names that iconv has for them; 0 for an unknown one.
UINT code_page_of(std::string_view encoding) {
  static const std::map<std::string, UINT> named = {{"utf16", utf16_by_mark},
                                                    {"utf16le", utf16_little},
                                                    {"utf16be", utf16_big},
                                                    {"utf8", CP_UTF8},
                                                    {"ascii", 20127},
                                                    {"latin1", 28591},
                                                    {"shiftjis", 932},
                                                    {"sjis", 932},
                                                    {"gbk", 936},
                                                    {"gb2312", 936},
                                                    {"euckr", 949},
                                                    {"big5", 950},
                                                    {"koi8r", 20866}};
  constexpr UINT before_iso_8859 = 28590;
  std::string name = to_lower(encoding);
  std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
  if (const auto found = named.find(name); found != named.end()) {
    return found->second;
  }
  std::string_view digits = name;
  const bool is_iso = consume_prefix(digits, "iso8859");
  const bool is_numbered = is_iso || consume_prefix(digits, "cp") ||
                           consume_prefix(digits, "windows") || consume_prefix(digits, "ibm");
  const auto number = parse_decimal(digits).value_or(0);
  const UINT page = static_cast<UINT>(number) + (is_iso ? before_iso_8859 : 0);
  return is_numbered && number > utf16_by_mark - (is_iso ? 1 : 0) && number <= 0xFFFF &&
                 IsValidCodePage(page) != 0
             ? page
             : 0;
}

/// How many of `bytes` are whole characters of a code page.
std::size_t whole_characters(UINT page, std::string_view bytes) {
  const auto byte = [&](std::size_t at) { return static_cast<BYTE>(bytes[at]); };
  std::size_t end = 0;
  while (end < bytes.size()) {
    const BYTE first = byte(end);
    const std::size_t size = first < 0x80      ? 1
                             : page != CP_UTF8 ? (IsDBCSLeadByteEx(page, first) != 0 ? 2 : 1)
                             : first >= 0xF0   ? 4
                             : first >= 0xE0   ? 3
                             : first >= 0xC0   ? 2
                                               : 1;
    if (end + size > bytes.size()) {
      break;
    }
    end += size;
  }
  return end;
}

}  // namespace

struct Decoder::Native {
  UINT page;
};

Decoder::Decoder(const std::string& encoding) : native_(new Native{code_page_of(encoding)}) {
  if (native_->page == 0) {
    throw UsageError(fmt::format(
        "unknown encoding \"{}\"; name a code page, as cp1252 does, or UTF-8 or UTF-16", encoding));
  }
}

Decoder::~Decoder() = default;

std::size_t Decoder::decode(std::string_view bytes, std::string& text) {
  UINT& page = native_->page;
  if (page != utf16_by_mark && page != utf16_little && page != utf16_big) {
    const std::size_t size = whole_characters(page, bytes);
    text = to_utf8(to_utf16(bytes.substr(0, size), page));
    return size;
  }
  std::size_t mark_size = 0;
  if (page == utf16_by_mark && bytes.size() >= 2) {
    page = bytes.starts_with("\xFE\xFF") ? utf16_big : utf16_little;
    mark_size = page == utf16_big || bytes.starts_with("\xFF\xFE") ? 2 : 0;
  }
  std::wstring units((bytes.size() - mark_size) / 2, L'\0');
  std::memcpy(units.data(), bytes.data() + mark_size, 2 * units.size());
  for (wchar_t& unit : units) {
    unit = page == utf16_big ? __builtin_bswap16(unit) : unit;
  }
  if (!units.empty() && IS_HIGH_SURROGATE(units.back())) {
    units.pop_back();
  }
  text = to_utf8(units);
  return mark_size + 2 * units.size();
}

}  // namespace symbolicate
