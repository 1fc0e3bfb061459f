#include "formats/profiles/xperf/images.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/scan.h"
#include "model/identity.h"

namespace symbolicate::xperf {
namespace {

std::string debug_id_of(std::string_view guid, std::uint64_t age) {
  return normal_debug_id(fmt::format("{}{:X}", guid, age));
}

}  // namespace

Images::Build Images::build_of(const Image& image) {
  return {image.stamp, image.size, to_lower(base_name(image.path))};
}

Images::Space& Images::space_of(Index process) {
  spaces_.resize(std::max<std::size_t>(spaces_.size(), process + 1));
  return spaces_[process];
}

void Images::add(const Row& row, Index process) {
  const std::uint64_t time = row.number(Column::time);
  const std::uint64_t base = row.number(Column::base);
  if (row.event == Event::pdb) {
    pdb_rows_[{process, base}][time] = {
        debug_id_of(row.text(Column::guid), row.number(Column::number)),
        dump_.decoded(row.text(Column::file))};
    return;
  }
  const std::uint64_t end = row.number(Column::end);
  if (end <= base) {
    throw BadField{Column::end};
  }
  const std::int64_t pid = row.process().pid;
  Image image{process,
              base,
              end - base,
              row.text(Column::stamp).empty() ? 0 : row.number(Column::stamp),
              dump_.decoded(row.text(Column::file)),
              row.event == Event::image_load ? time : 0};
  image.is_kernel =
      is_kernel_address(base) || (dump_.is_32_bit && base >= 0x8000'0000 && (pid == 0 || pid == 4));
  Space& space = image.is_kernel ? kernel_ : space_of(process);

  Index index = space.now.find(base);
  if (row.event == Event::image_load || index == no_index || images_[index].base != base ||
      images_[index].size != image.size) {
    index = static_cast<Index>(images_.size());
    space.now.assign(base, end, index);
    if (image.loaded == 0) {
      space.at_start.assign(base, end, index);
    }
    images_.push_back(std::move(image));
  }
  if (row.event == Event::image_unload) {
    images_[index].unloaded = time;
  }
  image_rows_[{process, base}][time] = index;
}

void Images::identify() {
  for (const auto& [place, pdbs] : pdb_rows_) {
    const auto& images = image_rows_[place];
    const bool has_one_image = std::ranges::all_of(
        images, [&](const auto& row) { return row.second == images.begin()->second; });
    for (const auto& [time, pdb] : pdbs) {
      const auto image = has_one_image ? images.begin() : images.find(time);
      if (image != images.end()) {
        pdbs_[build_of(images_[image->second])] = pdb;
      }
    }
  }
}

/// `0xSTAMP, 0xSIZE, "NAME", "[RSDS] PdbSig: {GUID}; Age: N; Pdb: PATH"`, with a decimal age.
void Images::add_symcache_line(std::string_view line) {
  std::string_view guid = text_after(line, "[RSDS] PdbSig: ");
  std::string_view age_text = text_after(guid, "Age: ");
  std::string_view path = text_after(age_text, "Pdb: ");
  const auto age = take_decimal(age_text);
  if (!age) {
    return;
  }
  const auto stamp = parse_hex(trim(take_until(line, ',')));
  const auto size = parse_hex(trim(take_until(line, ',')));
  take_until(line, '"');
  if (stamp && size) {
    pdbs_[{*stamp, *size, to_lower(base_name(dump_.decoded(take_until(line, '"'))))}] = {
        debug_id_of(take_until(guid, ';'), *age), dump_.decoded(take_until(path, '"'))};
  }
}

Index Images::find(Index process, std::uint64_t address, std::uint64_t time) const {
  Index index = process < spaces_.size() ? spaces_[process].now.find(address) : no_index;
  index = index == no_index ? kernel_.now.find(address) : index;
  return index != no_index && images_[index].loaded <= time && time <= images_[index].unloaded
             ? index
             : no_index;
}

Index Images::find_listed(Index process, std::uint64_t address) const {
  const Index index = process < spaces_.size() ? spaces_[process].at_start.find(address) : no_index;
  return index == no_index ? kernel_.at_start.find(address) : index;
}

LibraryIndex Images::library(Index index) {
  Image& image = images_[index];
  if (!image.library) {
    ModuleId id{.name = std::string(base_name(image.path)), .path = image.path};
    id.code_id = image.stamp == 0 ? "" : fmt::format("{:08X}{:x}", image.stamp, image.size);
    if (const auto pdb = pdbs_.find(build_of(image)); pdb != pdbs_.end()) {
      id.debug_name = base_name(pdb->second.path);
      id.debug_id = pdb->second.debug_id;
      id.debug_path = pdb->second.path;
    }
    image.library = recording_.libraries.add({std::move(id)});
  }
  return image.library;
}

}  // namespace symbolicate::xperf
