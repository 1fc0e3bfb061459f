#include "formats/symbols/native/native_file.h"

#include <algorithm>
#include <array>

#include "base/bytes/file.h"
#include "base/text.h"
#include "formats/symbols/native/build_id.h"
#include "formats/symbols/native/encoding.h"
#include "formats/symbols/native/native_table.h"
#include "formats/symbols/native/sysroot.h"
#include "formats/symbols/symbol_store.h"
#include "model/identity.h"

namespace symbolicate {
namespace {

using protocol::Slice;

bool is_cabinet(std::string_view head) { return head.starts_with(std::string_view("MSCF\0", 5)); }

/// A native file as a worker can read it.
struct NativeFile {
  File file;
  std::string path{};  ///< Empty for a mere copy.
};

NativeFile put_on_disk(const NativeInput& input, const SymbolContext& context) {
  const bool in_place = is_regular_file(std::string(input.path));
  const std::string path =
      in_place ? std::string(input.path) : context.scratch.store(input.content);
  NativeFile native{File::open_regular(path), in_place ? real_path(path) : ""};
  // A copy needs no name once it is open, and without one its room is freed when it is closed.
  if (is_cabinet(input.content.head())) {
    const std::string extracted = context.scratch.new_path();
    WorkerPool::Seat(context.store->workers())
        .ask(
            {protocol::Extract{join_path(real_path(parent_path(extracted)), base_name(extracted))}},
            native.file, [](std::string_view) {});
    native = {File::open_regular(extracted)};
    remove_path(extracted);
  }
  if (!in_place) {
    remove_path(path);
  }
  return native;
}

std::vector<Slice> slices_of(const NativeFile& file, const SymbolContext& context) {
  std::vector<Slice> slices;
  WorkerPool::Seat(context.store->workers())
      .ask({protocol::Identify{}}, file.file,
           [&](std::string_view part) { slices = protocol::decode<decltype(slices)>(part); });
  return slices;
}

/// The module that a file is named after: "libxul.so" for "libxul.so.dbg.gz".
std::string module_name(const FileRef& file) {
  std::string_view name = base_name(file.name);
  for (const std::string_view suffix : {".gz", ".xz", ".debug", ".dbg"}) {
    name.remove_suffix(name.size() > suffix.size() && name.ends_with(suffix) ? suffix.size() : 0);
  }
  std::string whole(name);
  if (ends_with_ignoring_case(name, ".pd_")) {
    whole.back() = name.ends_with("D_") ? 'B' : 'b';
  }
  return whole;
}

ModuleId id_of(const Slice& slice, const FileRef& file, const ModuleId& wanted = {}) {
  const bool by_other = !wanted.debug_id.empty() && wanted.debug_id == slice.other_debug_id;
  const std::string name = module_name(file);
  return normal_module_id({.debug_name = slice.debug_name.empty() ? name : slice.debug_name,
                           .debug_id = by_other ? slice.other_debug_id : slice.debug_id,
                           .name = slice.name.empty() ? name : slice.name,
                           .code_id = slice.code_id,
                           .arch = slice.arch});
}

/// The slice to use: by id, else by architecture if there are several, and never by a guess.
std::variant<Slice, Miss> choose_slice(std::vector<Slice> slices, const FileRef& file,
                                       const ModuleId& wanted, const Options& options) {
  if (slices.empty()) {
    return Miss{ModuleStatus::missing, "is no program or library"};
  }
  std::string choices;
  for (const Slice& slice : slices) {
    if (compare_identity(wanted, id_of(slice, file, wanted)) == Identity::same) {
      return slice;
    }
    choices += (choices.empty() ? "" : ", ") + slice.debug_id + " (" + slice.arch + ")";
  }
  if (auto miss = refuse_other_build(wanted, id_of(slices.front(), file), options)) {
    if (slices.size() > 1) {
      miss->reason = "has ids " + choices + ", wanted " +
                     (wanted.debug_id.empty() ? wanted.code_id : wanted.debug_id);
    }
    return *miss;
  }
  if (slices.size() > 1) {
    std::erase_if(slices, [&](const Slice& slice) { return slice.arch != wanted.arch; });
  }
  if (slices.size() != 1) {
    return Miss{ModuleStatus::ambiguous,
                "holds " + choices + ": choose one by its debug id (--id)"};
  }
  return slices.front();
}

}  // namespace

bool is_native_file(std::string_view head) {
  using namespace std::string_view_literals;
  // Java classes begin as fat files do, but with a version where these have a small count.
  const bool fat = (head.starts_with("\xca\xfe\xba\xbe\0\0\0"sv) ||
                    head.starts_with("\xca\xfe\xba\xbf\0\0\0"sv)) &&
                   head.size() > 7 && static_cast<unsigned char>(head[7]) < 40;
  const bool portable_executable = head.starts_with("MZ") && contains(head, "PE\0\0"sv);
  constexpr std::array magics{"\177ELF"sv,          "Microsoft C/C++ MSF 7.00\r\n"sv,
                              "\xce\xfa\xed\xfe"sv, "\xcf\xfa\xed\xfe"sv,
                              "\xfe\xed\xfa\xce"sv, "\xfe\xed\xfa\xcf"sv};
  return fat || portable_executable || is_cabinet(head) ||
         std::ranges::any_of(magics, [&](auto magic) { return head.starts_with(magic); });
}

TableOrMiss open_native_file(const NativeInput& input, const ModuleId& wanted,
                             const SymbolContext& context) {
  const FileRef& file = input.file;
  if (const std::string build_id = build_id_in_head(input.content.head()); !build_id.empty()) {
    const Slice seen{.debug_id = debug_id_of_build_id(build_id), .code_id = build_id};
    if (auto miss = refuse_other_build(wanted, id_of(seen, file), context.options)) {
      return *miss;
    }
  }
  NativeFile on_disk = put_on_disk(input, context);
  const auto chosen = choose_slice(slices_of(on_disk, context), file, wanted, context.options);
  if (const auto* miss = std::get_if<Miss>(&chosen)) {
    return *miss;
  }
  const auto& slice = std::get<Slice>(chosen);
  return std::make_shared<NativeTable>(
      context.store->workers(),
      std::make_unique<HeldFile>(std::move(on_disk.file), std::move(on_disk.path)), slice,
      id_of(slice, file, wanted), context.options, context.fetch_debug_file);
}

std::vector<ModuleId> identify_native_file(const NativeInput& input, const SymbolContext& context) {
  std::vector<ModuleId> modules;
  for (const Slice& slice : slices_of(put_on_disk(input, context), context)) {
    modules.push_back(id_of(slice, input.file));
  }
  return modules;
}

}  // namespace symbolicate
