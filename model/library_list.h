#pragma once

#include "model/address.h"

namespace symbolicate {

/// Adds libraries to a profile, each build once, with its ids in their normal form.
class LibraryList {
 public:
  explicit LibraryList(IndexedVector<LibraryIndex, Library>& libraries) : libraries_(libraries) {}
  LibraryIndex add(Library library);

 private:
  IndexedVector<LibraryIndex, Library>& libraries_;
  RowFinder finder_;
};

}  // namespace symbolicate
