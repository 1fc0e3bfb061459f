#pragma once

#include <string_view>

/// The scripts and styles beside this file, embedded by `cmake/pages.cmake`.
namespace symbolicate::assets {

extern const std::string_view flame_graph_css;
extern const std::string_view flame_graph_js;
extern const std::string_view page_css;
extern const std::string_view page_js;

}  // namespace symbolicate::assets
