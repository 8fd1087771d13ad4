// The thresholds that policies rest on. Their defaults, ranges and reasons are in tunables.def, so that changing those
// rebuilds none of the users. They are set before the VM starts, and constant from then on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace demi::tunables {

// The value is within the range of the row that has this name.
void set(std::string_view name, double value);

// Records and tables.
extern size_t first_arena_chunk, largest_arena_chunk, arena_growth_divisor, own_chunk_divisor, most_members_to_scan,
    first_intern_sweep, unsaved_classes_divisor;
extern uint32_t interface_probes;

// Threads.
extern int shortest_spin, longest_spin, processor_count_millis, first_lock_spin, last_lock_spin;
extern int64_t wake_spin_nanos;
extern size_t spare_thread_mappings;
extern int64_t postponed_daemon_millis, listing_delay_millis;

// Kernels.
extern size_t long_run_bytes;
extern int32_t plain_product_steps;

// The interpreter.
extern uint32_t heat_of_call, warm_heat, warm_divisor;
extern int longest_replay, profiled_classes;

// The heap.
extern size_t smallest_buffer, longest_buffer, buffers_in_eden, wasted_buffer, zeroed_at_once, streamed_bytes,
    large_object_bytes, smallest_eden, eden_divisor, bytes_per_gc_thread, compacted_old_bytes, doubled_old_bytes,
    least_old_growth, evacuated_bytes, most_noted_cards, released_bytes, least_record_growth, record_growth_divisor,
    gc_stress_drift, gc_stress_check_bytes, narrow_old_bytes;
extern int64_t gc_fair_divisor, nanos_per_new_byte, gc_cheap_divisor, gc_patience_millis, gc_pause_millis,
    marking_pause_micros;
extern double least_dead_share, harmless_dead_share, lasting_survivor_share, urgent_growth_share, least_growth_share,
    least_hole_share, sparse_share;
extern int gc_cheap_run, processors_per_marker, check_heap;

// Tiers.
extern uint32_t quick_divisor, back_edges_per_call, retry_thresholds, loop_checks, rare_calls, full_failures,
    quick_failures, compiles_per_doubling, most_doublings, code_bytes_per_failure, long_loop_edges, kept_heat_divisor,
    wrapper_sampling, quick_urgency, deopt_stress_gap, deopt_stress_step;
extern int tries_when_full, processors_per_compiler, most_compilers;
extern size_t reclaimed_code_bytes, requests_per_compiler;

// Saved code.
extern int64_t trust_factor, least_trusted_millis, most_trusted_millis, saved_code_micros, saved_code_backoff_divisor;
extern uint32_t most_skipped_looks, idle_code_writes;
extern size_t saved_versions, least_saved_code_bytes, most_saved_code_bytes, unsaved_code_divisor;

// Graph building.
extern size_t max_bytecodes, inline_text_bytes, side_entry_growth, side_entry_bytes;
extern uint32_t max_nodes, max_frame_words, least_samples;
extern double unknown_iterations, never_probability, rare_probability, unusual_probability, other_class_probability,
    exception_probability, early_difference_probability, utf16_probability;
extern int inline_rows, inline_copy_values, guarded_copy_values, fact_search_steps, long_range_depth, call_site_guesses;
extern int32_t hashed_constant_chars;
extern int64_t largest_shifted_factor;

// Switches.
extern double unseen_cases_share, dominant_case_share, jump_table_bits, patterned_share;
extern int jump_table_cases;
extern int64_t jump_table_sparseness;

// Class tests of --dispatch=adaptive.
extern size_t always_tested_classes;
extern double class_test_share, class_test_frequency;

// Other strategies.
extern size_t binary_search_classes;
extern uint32_t global_cache_slots;

// Inlining.
extern size_t inline_trivial_bytes, inline_warm_bytes, inline_hot_bytes, inline_quick_bytes, inline_recursive_bytes,
    inline_recursive_copies;
extern double inline_warm_frequency, inline_hot_frequency, inline_large_graph_frequency,
    inline_new_object_frequency_gain;
extern uint32_t inline_large_graph, inline_full_graph, inline_quick_graph, inline_overfull_graph, inline_code_bytes,
    code_bytes_per_bytecode, inline_new_object_code_gain;
extern int inline_depth, inline_trivial_depth, inline_quick_depth, inline_forced_depth, inline_new_object_copies;

// Branches and objects.
extern int load_search_steps, threading_rounds, virtual_array_length, object_rounds, deferred_chain, fusing_distance,
    lock_gap_nodes;
extern size_t threaded_block_nodes, threaded_hot_nodes, speculated_nodes, selects_per_branch;
extern double hot_path_frequency, threaded_frequency, least_probability, split_share, unpredictable_share, escape_share,
    mixed_share, mixed_escape_share, locked_call_share;
extern int32_t locked_rounds;

// Loops.
extern size_t peeled_nodes, peeled_iterations, unrolled_nodes, unswitched_nodes, partitioned_nodes, jammed_nodes,
    loop_constants, shared_indexes, vectorized_nodes;
extern int peeling_rounds, unpolled_nodes, narrowed_depth, unroll_factor, unswitching_rounds, partition_rounds,
    jammed_iterations, vector_address_depth;
extern double hoisted_share, hoisted_guard_runs, predicated_share, predicated_runs, short_loop_share,
    another_strip_probability, narrowed_runs, unrolled_rounds, unswitched_share, unswitched_rounds, partitioned_runs,
    least_part_share, jammed_runs, promoted_runs, vector_rounds, reduced_vector_rounds, aligned_vectors;

// The back end.
extern double cold_share, usual_share, store_once_share, saved_register_frequency, survival_frequency, aligned_rounds,
    aligned_share, rotated_rounds;
extern int phi_hint_steps, spare_loop_registers;
extern uint32_t loop_alignment;

// The cache's folder.
extern size_t most_cache_bytes, most_cache_entries, small_cache_entry, small_entries_per_trim;

}  // namespace demi::tunables
