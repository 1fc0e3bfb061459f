#include "formats/symbols/held_file.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "base/os/environment.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// The files that have a descriptor. Descriptors belong to the process, and so does this.
struct DescriptorHolders {
  std::mutex mutex;  ///< Also guards each file's `file_` and `pin_`.
  std::set<std::pair<std::uint64_t, HeldFile*>> by_size;
};

/// Never destroyed, since a file may be held by a static object.
DescriptorHolders& descriptor_holders() {
  static auto* const holders = new DescriptorHolders;
  return *holders;
}

std::size_t max_descriptors() { return std::min<std::size_t>(open_file_limit() / 4, 256); }

std::string head_of(const File& file) {
  std::string head(1024, '\0');
  head.resize(file.read_at(0, head));
  return head;
}

bool is_same_file(const FileStamp& a, const FileStamp& b) {
  return a.device == b.device && a.inode == b.inode;
}

}  // namespace

HeldFile::HeldFile(File file, std::string path)
    : path_(std::move(path)),
      stamp_(file.stamp()),
      head_(head_of(file)),
      file_(std::make_shared<const File>(std::move(file))) {
  auto& [mutex, by_size] = descriptor_holders();
  const std::scoped_lock lock(mutex);
  if (by_size.size() >= max_descriptors()) {
    if (by_size.empty() || stamp_.size <= by_size.begin()->first) {
      give_up_descriptor();
      return;
    }
    by_size.begin()->second->give_up_descriptor();
    by_size.erase(by_size.begin());
  }
  by_size.emplace(stamp_.size, this);
}

HeldFile::~HeldFile() {
  auto& [mutex, by_size] = descriptor_holders();
  const std::scoped_lock lock(mutex);
  by_size.erase({stamp_.size, this});
}

void HeldFile::give_up_descriptor() {
  pin_.emplace(*file_);
  file_.reset();
}

std::shared_ptr<const File> HeldFile::open() const {
  if (const std::scoped_lock lock(descriptor_holders().mutex); file_) {
    return file_;
  }
  if (!path_.empty() && is_same_file(stamp_of(path_), stamp_)) {
    return std::make_shared<const File>(File::open_regular(path_));
  }
  // Only the system reads the mapping, so a file that has shrunk is an error and not a signal.
  auto copy = std::make_shared<const File>(File::anonymous());
  copy->write(pin_->view());
  return copy;
}

bool HeldFile::is_intact(const File& file) const {
  if (path_.empty()) {
    return true;
  }
  // The head tells builds apart where a copy has kept the size and the time.
  const FileStamp now = file.stamp();
  return now.size == stamp_.size &&
         (now.modified_ns == stamp_.modified_ns || !is_same_file(now, stamp_)) &&
         head_of(file) == head_;
}

bool HeldFile::is_intact() const { return path_.empty() || is_intact(*open()); }

void HeldFile::use(const std::function<void(const File&)>& read) const {
  const auto file = open();
  read(*file);
  if (!is_intact(*file)) {
    throw Error("the file has changed while in use");
  }
}

}  // namespace symbolicate
