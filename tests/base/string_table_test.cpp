#include "base/string_table.h"

#include <doctest/doctest.h>

namespace symbolicate {
namespace {

TEST_CASE("imported strings join their equals, and outlive the tables that they came through") {
  StringTable last;
  last.intern("main");
  {
    StringTable first, middle;
    for (const char* text : {"unused", "draw", "main"}) {
      first.intern(text);
    }
    StringImporter into_middle(first, middle);
    CHECK(into_middle(2) == 0);
    CHECK(into_middle(1) == 1);
    CHECK(into_middle(no_index) == no_index);
    StringImporter into_last(middle, last);
    CHECK(into_last(1) == 1);
    CHECK(into_last(0) == 0);
    CHECK(last.find(first, 0) == no_index);
    CHECK(last.find(first, 1) == 1);
  }
  CHECK(last.intern("paint") == 2);
  CHECK(last.intern("draw") == 1);
  CHECK(std::vector(last.begin(), last.end()) ==
        std::vector<std::string_view>{"main", "draw", "paint"});
}

}  // namespace
}  // namespace symbolicate
