#pragma once

#include "base/typed_index.h"

namespace symbolicate {

// Rows of the tables that a whole profile has one of.
using CategoryIndex = TypedIndex<struct CategoryTag>;
using FunctionIndex = TypedIndex<struct FunctionTag>;
using LabelSetIndex = TypedIndex<struct LabelSetTag>;
using LibraryIndex = TypedIndex<struct LibraryTag>;
using MetricIndex = TypedIndex<struct MetricTag>;
using NameIndex = TypedIndex<struct NameTag>;  ///< In `FunctionTable::names`.
using OriginalLocationIndex = TypedIndex<struct OriginalLocationTag>;
using ProcessIndex = TypedIndex<struct ProcessTag>;
using SourceIndex = TypedIndex<struct SourceTag>;
using StackTableIndex = TypedIndex<struct StackTableTag>;
using ThreadIndex = TypedIndex<struct ThreadTag>;

// Rows of one `StackTable`.
using FrameIndex = TypedIndex<struct FrameTag>;
using NativeSymbolIndex = TypedIndex<struct NativeSymbolTag>;
using StackIndex = TypedIndex<struct StackTag>;

// Rows of one `Thread`.
using CauseIndex = TypedIndex<struct CauseTag>;
using MarkerStringIndex = TypedIndex<struct MarkerStringTag>;

}  // namespace symbolicate
