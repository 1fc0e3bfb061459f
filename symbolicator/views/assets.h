#pragma once

#include <string_view>

/// The files of `script/` and `style/`, joined and embedded by `cmake/pages.cmake`.
namespace symbolicate::assets {

extern const std::string_view script;
extern const std::string_view style;

}  // namespace symbolicate::assets
