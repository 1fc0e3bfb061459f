#include "formats/profiles/etl/files.h"

#include <fmt/core.h>

#include <unordered_map>

#include "base/text.h"

namespace symbolicate::etl {
namespace {

/// The name that `names` has for `id`, or `no_index`.
Index name_in(const std::unordered_map<std::uint64_t, Index>& names, std::uint64_t id) {
  const auto found = names.find(id);
  return found == names.end() ? no_index : found->second;
}

}  // namespace

bool FileNamer::add(const Record& record) {
  using Kind = Use::Kind;
  Payload in = record.payload();
  Use use{record.ticks};
  // Before version 3 the thread is as wide as a pointer, and comes first.
  const auto read_request = [&](bool has_key) {
    in.skip_pointers(1);
    use.tid = record.version < 3 ? static_cast<std::uint32_t>(in.pointer()) : 0;
    use.object = in.pointer();
    use.key = has_key ? in.pointer() : 0;
    use.tid = record.version < 3 ? use.tid : in.u32();
  };
  switch (record.id) {
    case 0x0400:
    case 0x0420:
    case 0x0423:
    case 0x0424:
      use.kind = record.id == 0x0423   ? Kind::name_ends
                 : record.id == 0x0424 ? Kind::listing
                                       : Kind::name_begins;
      use.key = in.pointer();
      use.name = paths_.intern(in.wide_text());
      break;
    case 0x0440:
      use.kind = Kind::open;
      read_request(false);
      use.name = paths_.intern(in.skip(12).wide_text());
      break;
    case 0x0442:
      use.kind = Kind::close;
      read_request(true);
      break;
    case 0x0443:
    case 0x0444:
      use.kind = record.id == 0x0443 ? Kind::read : Kind::write;
      in.skip(8);
      read_request(true);
      use.bytes = in.u32();
      break;
    default:
      return true;
  }
  if (!in.is_short()) {
    uses_.push_back(use);
  }
  return !in.is_short();
}

void FileNamer::add_drive(std::string_view device, const std::string& drive) {
  drives_.try_emplace(to_lower(device), drive);
}

/// A name holds from where it begins or is listed, and back from where it ends or is listed.
void FileNamer::name_by_key() {
  std::unordered_map<std::uint64_t, Index> names;
  const auto step = [&](Use& use, Use::Kind last) {
    if (use.is_transfer()) {
      use.name = use.name != no_index ? use.name : name_in(names, use.key);
    } else if (use.kind <= Use::Kind::listing) {
      names[use.key] = use.kind == last ? no_index : use.name;
    }
  };
  for (Use& use : uses_) {
    step(use, Use::Kind::name_ends);
  }
  names.clear();
  for (auto use = uses_.rbegin(); use != uses_.rend(); ++use) {
    step(*use, Use::Kind::name_begins);
  }
}

void FileNamer::name_by_opening() {
  std::unordered_map<std::uint64_t, Index> names;
  for (Use& use : uses_) {
    if (use.kind == Use::Kind::open || use.kind == Use::Kind::close) {
      names[use.object] = use.name;
    } else if (use.is_transfer() && use.name == no_index) {
      use.name = name_in(names, use.object);
    }
  }
}

std::string FileNamer::with_drive(std::string_view path) const {
  const std::string lower = to_lower(path);
  for (std::size_t slash = lower.rfind('\\'); slash != std::string::npos && slash > 0;
       slash = lower.rfind('\\', slash - 1)) {
    const auto drive = drives_.find(std::string_view(lower).substr(0, slash + 1));
    if (drive != drives_.end()) {
      return drive->second + std::string(path.substr(slash + 1));
    }
  }
  return std::string(path);
}

void FileNamer::finish() {
  sort_by_ticks(uses_);
  name_by_key();
  name_by_opening();
  std::vector<Index> names(paths_.size(), no_index);
  for (const Use& use : uses_) {
    if (!use.is_transfer()) {
      continue;
    }
    Index unknown = no_index;
    Index& name = use.name == no_index ? unknown : names[use.name];
    if (name == no_index) {
      name = trace_.strings.intern(use.name == no_index ? fmt::format("Unknown ({:#x})", use.key)
                                                        : with_drive(paths_[use.name]));
    }
    trace_.events.push_back(
        {use.ticks, FileTransfer{use.bytes, use.tid, name, use.kind == Use::Kind::write}});
  }
  uses_ = {};
}

}  // namespace symbolicate::etl
