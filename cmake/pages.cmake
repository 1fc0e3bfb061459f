# Embeds the scripts and styles of the SVG and HTML outputs as symbolicator/views/assets.h declares them.
set(assets_source "#include \"symbolicator/views/assets.h\"\n")
foreach(asset flame_graph.css flame_graph.js page.css page.js)
  set(asset_path ${PROJECT_SOURCE_DIR}/symbolicator/views/${asset})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset_path})
  file(READ ${asset_path} asset_text)
  string(MAKE_C_IDENTIFIER ${asset} asset_name)
  string(APPEND assets_source
         "const std::string_view symbolicate::assets::${asset_name} = R\"asset(${asset_text})asset\";\n")
endforeach()
file(CONFIGURE OUTPUT assets.cpp CONTENT "@assets_source@" @ONLY)
target_sources(symbolicate_symbolicator PRIVATE ${PROJECT_BINARY_DIR}/assets.cpp)
