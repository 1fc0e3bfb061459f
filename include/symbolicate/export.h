#pragma once

/// Marks what the shared library exports; everything else in it is hidden. The build of a DLL
/// defines it, and a program that uses a DLL needs no mark.
#ifndef SYMBOLICATE_API
#ifdef __ELF__
#define SYMBOLICATE_API __attribute__((visibility("default")))
#else
#define SYMBOLICATE_API
#endif
#endif
