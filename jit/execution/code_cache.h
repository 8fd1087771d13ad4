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

// Null if there is none. It stays valid until the thread polls.
Code* find_code(const Method& method, int loop_bci);

// See Compiler::keeper_of().
Object* keeper_of(Thread& thread, Code& code);

// Discards the code that assumed there was no such class, running frames included, and returns its methods.
std::vector<Method*> invalidate_for(Thread& thread, Class& linked);

// See Compiler::forget_bytecode_of(). The count is of its calls, and may be read by any thread that is running.
void invalidate_readers_of(std::span<const Class* const> classes);
uint32_t redefinition_count();

// Frees the replaced code that no frame runs, if there is enough of it to be worth stopping the world, or `is_urgent`.
void reclaim_code(Thread& thread, bool is_urgent);

std::vector<CodeListing> list_code();

// "Zoo.feed (full)", or "Zoo.main (quick, loop at 12)".
std::string title_of(const Code& code);

}  // namespace demi::jit
