#include "symbolicator/server/code_routes.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.h"
#include "base/json/writer.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "model/identity.h"
#include "symbolicator/server/request.h"

namespace symbolicate::server {
namespace {

/// What a request for source or for instructions has.
struct CodeRequest {
  ModuleId module{};
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  bool to_end_of_function = false;
  std::string file{};
};

std::uint64_t hex_member(json::Value request, std::string_view key) {
  const std::string text = request[key].text();
  const auto number = text.starts_with("0x") ? parse_hex(text) : std::nullopt;
  if (!number) {
    throw Error(fmt::format(R"("{}" must be a string such as "0x1a2b")", key));
  }
  return *number;
}

ModuleId module_in(json::Value request) {
  ModuleId module = normal_module_id({.debug_name = request["debugName"].text(),
                                      .debug_id = request["debugId"].text(),
                                      .name = request["name"].text(),
                                      .code_id = request["codeId"].text()});
  // As for symbols, a client gets to name a build and nothing more.
  const bool has_code_id =
      !module.code_id.empty() &&
      module.code_id.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
  if (!is_safe_file_name(module.debug_name) || !is_safe_file_name(module.name) ||
      (module.debug_id.empty() && !has_code_id)) {
    throw Error(R"(it needs "debugName" and "debugId", or "name" and "codeId", and no path)");
  }
  module.code_id = has_code_id ? module.code_id : "";
  return module;
}

CodeRequest source_request(json::Value request) {
  if (!request["file"].is_string()) {
    throw Error(R"("file" must be a string)");
  }
  return {.module = module_in(request),
          .address = hex_member(request, "moduleOffset"),
          .file = request["file"].text()};
}

CodeRequest assembly_request(json::Value request) {
  const std::uint64_t size = hex_member(request, "size");
  if (size > ModuleBinary::max_disassembled_size) {
    throw Error(fmt::format(R"("size" is over the limit of {} bytes)",
                            ModuleBinary::max_disassembled_size));
  }
  return {module_in(request), hex_member(request, "startAddress"), size,
          request["continueUntilFunctionEnd"].is_true()};
}

Symbols symbols_at(const CodeRequest& request, ModuleLookup& modules) {
  const Question question{request.module, {request.address}};
  return std::move(modules.look_up({&question, 1}).front().symbols);
}

CodeAnswer source_for(const CodeRequest& request, ModuleLookup& modules,
                      const SourceFinder& sources) {
  if (sources.has_nowhere_to_look()) {
    return {404, "this server gives no source; start it with --source-dir"};
  }
  const Symbols symbols = symbols_at(request, modules);
  if (std::ranges::none_of(symbols.frames, [&](const SymbolFrame& frame) {
        return frame.file != no_index && symbols.strings[frame.file] == request.file;
      })) {
    return {404, "no symbols name this file for this address"};
  }
  const auto file = sources.read(request.file);
  if (!file) {
    return {404, "the file is in none of the directories that source may be read from"};
  }
  std::string text;
  for (const std::string& line : file->lines) {
    text.append(line).append("\n");
  }
  json::Writer out;
  out.begin_object().key("symbolsLastModified").null().key("sourceLastModified").null();
  out.key("file").string(request.file).key("source").string(text);
  return {200, std::string(out.end_object().text())};
}

std::uint64_t size_to_list(const CodeRequest& request, ModuleLookup& modules) {
  std::uint64_t size = request.size;
  if (request.to_end_of_function) {
    for (const Symbol& symbol : symbols_at(request, modules).found) {
      const std::uint64_t end = symbol.function_start + symbol.function_size;
      size = std::max(size, end - std::min(end, request.address));
    }
  }
  return std::min(size, ModuleBinary::max_disassembled_size);
}

CodeAnswer assembly_for(const CodeRequest& request, ModuleLookup& modules) {
  const auto code =
      modules.disassemble(request.module, request.address, size_to_list(request, modules));
  if (!code || !code->failure.empty()) {
    return {404, code ? code->failure : "no source of symbols has the binary of this build"};
  }
  const auto& instructions = code->instructions;
  const std::uint64_t start = instructions.empty() ? request.address : instructions.front().address;
  const std::uint64_t end =
      instructions.empty() ? start : instructions.back().address + instructions.back().size;
  const bool is_x86 = code->arch.starts_with("x86");
  json::Writer out;
  out.begin_object().key("startAddress").string(fmt::format("{:#x}", start));
  out.key("size").string(fmt::format("{:#x}", end - start));
  out.key("arch").string(code->arch == "arm64" ? "aarch64" : code->arch);
  out.key("syntax").begin_array().string(is_x86 ? "Intel" : "ARM").end_array();
  out.key("instructions").array(instructions, [&](const Instruction& it) {
    out.begin_array().integer(it.address - start).string(it.text).end_array();
  });
  return {200, std::string(out.end_object().text())};
}

/// A fault in the request is the client's, and one after that is a file's.
template <typename Answer>
CodeAnswer answer_code(std::string_view body, CodeRequest (*parse)(json::Value), Answer answer) {
  int status = 400;
  try {
    const CodeRequest request = parse(parse_object(body));
    status = 500;
    return answer(request);
  } catch (const Error& error) {
    rethrow_if_fatal();
    return {status, status == 400 ? error.what() : "the file is damaged, or cannot be read"};
  }
}

}  // namespace

CodeAnswer answer_source(std::string_view body, ModuleLookup& modules,
                         const SourceFinder& sources) {
  return answer_code(body, source_request,
                     [&](const CodeRequest& it) { return source_for(it, modules, sources); });
}

CodeAnswer answer_assembly(std::string_view body, ModuleLookup& modules) {
  return answer_code(body, assembly_request,
                     [&](const CodeRequest& it) { return assembly_for(it, modules); });
}

}  // namespace symbolicate::server
