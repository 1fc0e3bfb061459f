# Embeds the script and style of the SVG and HTML outputs, as symbolicator/views/assets.h declares.
set(views ${PROJECT_SOURCE_DIR}/symbolicator/views)
file(GLOB script_files CONFIGURE_DEPENDS ${views}/script/*/*.js)
list(APPEND script_files ${views}/script/main.js)
file(GLOB style_files CONFIGURE_DEPENDS ${views}/style/*.css)

set(assets_source "#include \"symbolicator/views/assets.h\"\n")
foreach(asset script style)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${${asset}_files})
  set(joined "")
  foreach(path ${${asset}_files})
    file(READ ${path} text)
    string(APPEND joined "\n${text}")
  endforeach()
  if(asset STREQUAL script)
    # A page that loads nothing cannot import, so the modules share one scope. Their names must
    # differ, and only main.js may use another module while it loads.
    string(REGEX REPLACE "\nimport [^;]*;" "" joined "${joined}")
    string(REPLACE "\nexport " "\n" joined "\"use strict\";${joined}")
  endif()
  string(APPEND assets_source
         "const std::string_view symbolicate::assets::${asset} = R\"asset(${joined})asset\";\n")
endforeach()
file(CONFIGURE OUTPUT assets.cpp CONTENT "@assets_source@" @ONLY)
target_sources(symbolicate_symbolicator PRIVATE ${PROJECT_BINARY_DIR}/assets.cpp)
