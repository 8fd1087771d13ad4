// The compiled methods that exist: putting them into use, taking them out of it, and freeing them.
#pragma once

#include <memory>
#include <vector>

#include "jit/backend/code.h"
#include "jit/backend/emit.h"

namespace demi::jit {

// Tells the collector of the code's references. Only code that a frame runs keeps what it names alive. Any other is
// discarded when an object or a class of its own dies, and `discarded` is then told of its method. So is all code when
// references become wide.
void initialize_code_cache(void (*discarded)(Method& method));

// Fills in the references and calls, and replaces what was compiled for the same entry before. It does not poll, so the
// assumptions that it has checked still hold as the code comes into use. Null, with the code freed, if one fails.
Code* install(Emitted emitted);

uint32_t next_compilation_id();
// Tells whoever watches that the code has been installed, and how long it took to make.
void announce(const Code& code, const std::string& reason, int64_t nanos);

// Null if there is none. It stays valid until the thread polls.
Code* find_code(const Method& method, int loop_bci);

// See Compiler::keeper_of().
Object* keeper_of(Thread& thread, Code& code);

// Discards the code that assumed there was no such class, running frames included, and returns its methods.
std::vector<Method*> invalidate_for(Thread& thread, Class& linked);

// The world is stopped. For the first, see Compiler::forget_bytecode_of().
void invalidate_readers_of(std::span<const Class* const> classes);
void invalidate_full_code();
// It counts the calls of those two, and code that was begun before one is not installed. The thread is running.
uint32_t code_epoch();

// Frees the replaced code that no frame runs, if there is enough of it to be worth stopping the world, or `is_urgent`.
void reclaim_code(Thread& thread, bool is_urgent);

std::vector<CodeListing> list_code();

// "Zoo.feed (full)", or "Zoo.main (quick, loop at 12)".
std::string title_of(const Code& code);

}  // namespace demi::jit
