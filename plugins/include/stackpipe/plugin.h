/* The interface for writing components, in a shared library or in a program that links stackpipe. It is C99;
 * plugin.hpp wraps it for C++.
 *
 * Compatibility. SP_INTERFACE rises whenever a struct here changes. A plugin that was built for another
 * version is refused, and must be rebuilt. Set each `size` to that of its struct.
 *
 * Threads. An instance is called by one thread at a time, though not always by the same one. Instances may
 * run at the same time, so what they share must be constant or locked. Call an sp_host only from within the
 * callback that was given it.
 *
 * Lifetimes. What stackpipe hands over lasts until the callback returns, and what the plugin hands over is
 * copied before the call returns. Only declarations must stay valid forever. An id is valid in the instance
 * that got it, for as long as that lives.
 *
 * Errors. Call `fail` and return. No host function throws or jumps: after a mistake it does nothing and
 * returns 0, and the run ends with the first error once the callback has returned.
 */
#ifndef STACKPIPE_PLUGIN_H
#define STACKPIPE_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming): these are C's ways.

#define SP_INTERFACE 3

/* Arbitrary bytes, not necessarily NUL-terminated. */
typedef struct sp_text {
  const char* data;
  size_t size;
} sp_text;

/* Stands for a frame, a thread or a set of labels. 0 is no frame, the nameless thread, and no labels. */
typedef uint32_t sp_id;

/* An exact amount of a metric. */
typedef struct sp_amount {
  uint64_t whole;
  uint32_t billionths;
} sp_amount;

enum {
  SP_FRAME_KERNEL = 1,
  SP_FRAME_JIT = 2,
  SP_FRAME_INLINED = 4,
  SP_FRAME_UNFINISHED = 8,
  SP_HAS_ADDRESS = 16,
  SP_UNSYMBOLIZED = 32 /* The name is a placeholder, which stackpipe makes up if it is empty. */
};

/* A frame's function is identified by its name, its file and `start_line`. */
typedef struct sp_frame {
  sp_text name;
  sp_text module;
  sp_text file;
  uint32_t line;
  uint32_t flags;
  uint32_t start_line;
  /* With SP_HAS_ADDRESS: the address, and the mapping that holds it, whose path is the frame's module. */
  uint64_t address;
  uint64_t mapping_start;
  uint64_t mapping_limit;
  uint64_t file_offset;
  sp_text build_id;
} sp_frame;

#define SP_UNKNOWN INT64_MIN

typedef struct sp_thread {
  sp_text name;
  int64_t pid;   /* SP_UNKNOWN if unknown. */
  int64_t tid;   /* SP_UNKNOWN if unknown; the name then tells threads apart. */
  size_t source; /* The index of the thread's sp_source. */
} sp_thread;

typedef struct sp_label {
  sp_text key;
  sp_text value;
} sp_label;

/* The kinds of sample. */
enum {
  SP_ORDINARY,
  SP_WAIT, /* The thread was off the CPU for just its period. The label `state` may say why. */
  SP_GAP   /* Marks time without values: a filter dropped the sample, or no call was open. */
};

typedef struct sp_sample {
  const sp_id* frames; /* Outermost first. */
  size_t depth;
  /* One value for each metric. The first is how many samples this stands for. Missing values are 0, but a
   * reader's sample with no values counts once. */
  const sp_amount* values;
  size_t value_count;
  int64_t time;   /* Nanoseconds; 0 for input without a clock. */
  int64_t period; /* How long a sample lasts, in nanoseconds. A reader may give 0 for the source's period. */
  sp_id thread;
  sp_id labels;
  uint32_t kind;
} sp_sample;

/* One recording, or one of several events in it. Threads of different sources stay apart. */
typedef struct sp_source {
  size_t size;
  uint32_t flags;
  sp_text name;  /* A reader may leave it empty to use the input's name. */
  sp_text event; /* What was sampled, or empty. */
  /* If the recording has several events, the indexes of this event's metrics. None means all metrics. Index 0
   * is included only if `samples` is the default metric and counts this event. */
  const size_t* metrics;
  size_t metric_count;
  int64_t period;  /* The usual sampling period in nanoseconds, or 0. */
  sp_text max_gap; /* A value of the option `max_gap`, or empty for its default. */
  /* What passes between two samples, if that is not CPU time: "space", "bytes", 524288. */
  sp_text period_type;
  sp_text period_unit;
  uint64_t period_amount;
  /* The start in nanoseconds since 1970, and the duration. Each is 0 if the format does not give it. */
  int64_t recorded_at;
  int64_t duration;
} sp_source;

/* How a reader's call events are paired. */
typedef struct sp_call_log {
  size_t size;
  const char* time_unit;    /* The unit of the added metric `time`: "s", "ms", "us" or "ns". */
  uint32_t nests_by_length; /* If two calls start together, the caller is the longer one, not the first. */
  int64_t end_tick;         /* Nanoseconds that are added to each end. */
  int64_t closing_time;     /* The time that closes unended calls; SP_UNKNOWN for that of the last event. */
} sp_call_log;

enum { SP_CALL_BEGIN, SP_CALL_END, SP_CALL_WHOLE };

typedef struct sp_call {
  uint32_t kind;
  sp_id frame; /* May be 0 for SP_CALL_END. */
  sp_id thread;
  int64_t time;
  int64_t length; /* The length of an SP_CALL_WHOLE; SP_UNKNOWN if it never ended. */
  size_t index;   /* The event's position in the input, like the index of `skip`. */
} sp_call;

/* The time during which a frame is open on a thread's timeline. */
typedef struct sp_span {
  sp_id frame;
  sp_id thread;
  size_t depth; /* 0 for the outermost frame. */
  int64_t start;
  int64_t end; /* SP_UNKNOWN when the span is reported as beginning. */
} sp_span;

typedef struct sp_host sp_host;

/* The services that stackpipe offers to one instance. Every `const char*` is NUL-terminated. */
struct sp_host {
  size_t size;

  /* For any callback. */
  void* context; /* A copy of sp_component.context. */
  void (*fail)(sp_host*, const char* cause);
  /* Like `fail`, for a mistake in the pipeline. The error points at the option, or at the entry for NULL. */
  void (*reject)(sp_host*, const char* option, const char* cause);
  void (*warn)(sp_host*, const char* text);
  /* Returns an option's value, or the list item at `index`, or NULL if there is none. Flags are "true" or
   * "false", and numbers are plain. */
  const char* (*option)(sp_host*, const char* name, size_t index);
  /* Parses a number such as 12, 0.5 or 1e6. Returns 0 if the text is not a number, or if it is negative or
   * too large. */
  int (*parse_amount)(sp_host*, sp_text text, sp_amount* amount);
  /* Parses a number of units, each `unit` nanoseconds long. Returns 0 if the text is not a number, and -1 if
   * it is too large. */
  int (*parse_time)(sp_host*, sp_text text, int64_t unit, int64_t* nanoseconds);
  /* Whether an option of the type SP_PATTERN matches anywhere in a text. */
  int (*matches)(sp_host*, const char* option, sp_text text);

  /* For a reader's `open`. */
  sp_text (*head)(sp_host*); /* The input's first MiB or so. `read` gets it again. */
  /* Adds a metric after `samples`. The first that is added is the default. The unit may be NULL. */
  void (*add_metric)(sp_host*, const char* name, const char* unit);
  void (*set_period)(sp_host*, int64_t nanoseconds);
  /* Promises that pieces of the input can be read apart and in any order, by several instances. That brings
   * parallel reading and checkpoints. */
  void (*allow_splitting)(sp_host*);
  /* The first source that is added replaces the input's default source, and has index 0. */
  void (*add_source)(sp_host*, const sp_source*);
  /* Declares that the reader adds call events, in any order, and no samples. */
  void (*expect_calls)(sp_host*, const sp_call_log*);

  /* For readers and filters. Equal things get equal ids. */
  sp_id (*intern_frame)(sp_host*, const sp_frame*);
  sp_id (*intern_thread)(sp_host*, const sp_thread*);
  sp_id (*intern_labels)(sp_host*, const sp_label*, size_t count);

  /* For a reader's `read` and `finish`. A filter with SP_EMITS calls `add_samples` too, in `take` and
   * `finish`. */
  void (*add_samples)(sp_host*, const sp_sample*, size_t count);
  void (*add_calls)(sp_host*, const sp_call*, size_t count);
  /* Counts the line at `index` in the latest `read` as malformed, unless it is blank or a `#` comment. For a
   * reader of bytes, it counts a record and ignores the index. With SP_SEEKS, the index is the record's byte
   * offset. */
  void (*skip)(sp_host*, size_t index, const char* cause);
  /* Counts valid records that are not wanted. The summary says "left out 3 records <which>". */
  void (*leave_out)(sp_host*, uint64_t count, const char* which);

  /* For readers with SP_SEEKS. `read_at` gives fewer than `size` bytes only at the end of the input. */
  uint64_t (*input_size)(sp_host*);
  size_t (*read_at)(sp_host*, uint64_t offset, void* buffer, size_t size);

  /* For filters and writers. The last three return 0 if the index is past the end. */
  void (*frame)(sp_host*, sp_id, sp_frame*);
  void (*thread)(sp_host*, sp_id, sp_thread*);
  int (*label)(sp_host*, sp_id, size_t index, sp_label*);
  int (*metric)(sp_host*, size_t index, sp_text* name, sp_text* unit);
  int (*source)(sp_host*, size_t index, sp_source*);

  /* For a filter's `take`. Each edits the sample at `index`; the other samples pass on unchanged. */
  void (*restack)(sp_host*, size_t index, const sp_id* frames, size_t depth);
  void (*drop)(sp_host*, size_t index);
  void (*rename_thread)(sp_host*, size_t index, sp_text name); /* The sample stays on its timeline. */

  /* For writers. */
  size_t (*shown_metric)(sp_host*); /* The index of the chosen metric, or else of the default. */
  void (*write)(sp_host*, sp_text bytes);
  /* Returns a quoted JSON string from which the reader `samples` restores the exact bytes. The result is
   * valid until the next call. */
  sp_text (*quote_json)(sp_host*, sp_text text);
  /* Reports a broken limit. Outputs are still written, and the program exits with 3. */
  void (*over_budget)(sp_host*, const char* text);
};

enum {
  SP_TEXT,
  SP_TEXTS,
  SP_FLAG,
  SP_INTEGER,
  SP_NUMBER,
  SP_CHOICE,
  SP_PATH, /* A file to read. The run checks that the pipeline may read it. */
  SP_PATHS,
  SP_SHARE,  /* Written as 5% or 0.05, and given as 0.05. */
  SP_PATTERN /* A regular expression, for `matches`. */
};

typedef struct sp_option {
  size_t size;
  const char* name;
  uint32_t type;
  uint32_t is_required;
  const char* fallback; /* The default as it would be written, or NULL. */
  const char* help;
  const char* choices; /* The choices of an SP_CHOICE, separated by spaces. */
  /* The range of a number. There is no upper bound if `most` is HUGE_VAL, or if it is 0 and `least` is not
   * negative. */
  double least;
  double most;
} sp_option;

enum { SP_READER = 1, SP_FILTER, SP_WRITER };

enum {
  /* Readers. Without either of the first two, the order of samples means nothing. */
  SP_IN_ORDER = 1,     /* Samples are in time order, and have no times. */
  SP_HAS_TIMES = 2,    /* Each sample has a time. Samples may come in any order. */
  SP_READS_BYTES = 4,  /* `read` gets blocks of bytes, cut anywhere, in place of lines. */
  SP_NOT_SAMPLED = 8,  /* Records are exhaustive or are sums, so reports give no sampling error. */
  SP_NO_COMMENTS = 16, /* A skipped line counts as malformed even if it starts with `#`. */
  SP_SEEKS = 32,       /* The reader calls `read_at`, in `open` and `finish`. `read` is not called. */
  /* A reader that has no input and adds its samples in `finish`, or a writer that writes no file. */
  SP_NO_FILE = 64,
  /* Frames with SP_HAS_ADDRESS and SP_UNSYMBOLIZED are named from their binaries. The input is not split. */
  SP_SYMBOLIZE = 128,
  /* By default, filters and writers get all samples in time order and with their labels. The next two flags
   * give that up for speed. */
  SP_ANY_ORDER = 256, /* Only sums matter: samples may come merged, without times, and in no fixed order. */
  SP_NO_LABELS = 512,
  SP_GAPS = 1024,      /* The component also gets SP_GAP samples. */
  SP_ADDRESSES = 2048, /* The component uses frames' addresses and lines, which may otherwise be dropped. */
  /* A filter that passes on only what it adds with `add_samples`, and the gaps that it was not shown. */
  SP_EMITS = 4096,
  SP_COMPARES = 8192,    /* A writer that gets the baseline's samples too, as filters do. */
  SP_ALL_EVENTS = 16384, /* A writer that gets the samples of every event, not only the shown metric's. */
  SP_NEEDS_BASELINE = 0x8000,  /* Like SP_COMPARES, but a run without a baseline is refused. */
  SP_NEEDS_COUNTS = 0x1000000, /* Refuses input whose counts are not numbers of samples. */
  SP_NEEDS_ORDER = 0x2000000,  /* Refuses input whose samples are not in time order. */
  SP_BY_INPUT = 0x4000000,     /* Each input keeps a source of its own, even with SP_ANY_ORDER. */

  /* Flags of sources, which may also have SP_IN_ORDER, SP_HAS_TIMES and SP_NOT_SAMPLED. */
  SP_SOURCE_BASELINE = 0x10000,
  SP_SOURCE_CALLS = 0x20000,         /* Each sample is the stretch between two events in a log of calls. */
  SP_SOURCE_ODD_COUNTS = 0x40000,    /* Its counts seem to be something other than samples. */
  SP_SOURCE_STATED_PERIOD = 0x80000, /* Implied by a reader's period above 0, unless it is estimated. */
  SP_SOURCE_ESTIMATED_PERIOD = 0x100000,
  SP_SOURCE_ESTIMATED_STACKS = 0x200000, /* Its stacks were apportioned from a call graph. */
  SP_SOURCE_INCOMPLETE = 0x400000        /* Its input was cut off, or records of it were skipped. */
};

/* How much an input looks like a reader's format. `auto` suggests a doubtful reader, and does not pick it. */
enum { SP_DOUBTFUL = -1, SP_UNLIKE, SP_POSSIBLE, SP_LIKELY, SP_CERTAIN };

/* A reader needs `read`, unless it has SP_SEEKS or SP_NO_FILE. A filter needs `take` or `map_frame`, and a
 * writer `take` or `span`. Any other callback may be NULL. */
typedef struct sp_component {
  size_t size;
  uint32_t kind;
  uint32_t flags;
  const char* name;    /* Lower-case letters, digits and underscores, as for options. */
  const char* summary; /* One line. */
  const char* example; /* An example of a pipeline entry. NULL stands for the bare name. */
  const char* endings; /* The file endings for which `convert -o` picks a writer, such as ".dot .gv". */
  sp_text sample;      /* A short example of a reader's input, for `explain` and `plugin check`. */
  const sp_option* options;
  size_t option_count;

  /* Rejects options that do not go together, before any input is read. */
  void (*check)(sp_host*);
  /* Rates the start of an input, for the reader `auto`. Options are not available here. */
  int (*sniff)(sp_host*, sp_text head);

  /* Makes an instance. A reader has one for each input, or several if it allows splitting; those must all
   * declare the same things. `close` is called for each instance, even after an error. */
  void* (*open)(sp_host*);
  void (*close)(void* instance);

  /* Gets decompressed lines, as UTF-8 or else as raw bytes, without line ends or trailing blanks. */
  void (*read)(sp_host*, void* instance, const sp_text* lines, size_t count);
  /* Needed if a split format has records that span lines. `text` is whole lines with their ends, and starts
   * at a record. Returns the offset of a line near the end that starts a record, or 0 to ask for more
   * text. */
  size_t (*cut)(sp_host*, void* instance, sp_text text);

  /* An optional first pass, which sees every sample before `take` gets any. */
  void (*survey)(sp_host*, void* instance, const sp_sample*, size_t count);
  void (*take)(sp_host*, void* instance, const sp_sample*, size_t count);

  /* Called after the last line or sample, and after each piece for a reader that allows splitting. */
  void (*finish)(sp_host*, void* instance);

  void* context; /* The component's own data. Callbacks find it in sp_host.context. */
  /* For a filter that rewrites stacks, in place of `take`, and much faster. It is called once for each
   * distinct path to a frame, with the last frame that was kept on that path (or 0) and how many were kept.
   * Returns the frame to keep, or 0. */
  sp_id (*map_frame)(sp_host*, void* instance, sp_id frame, sp_id caller, size_t depth);
  /* For a writer of timelines, in place of `take`. Each span is given when it begins and when it ends,
   * properly nested and in time order on each thread. */
  void (*span)(sp_host*, void* instance, const sp_span*);
} sp_component;

typedef struct sp_plugin {
  size_t size;
  uint32_t interface_version; /* SP_INTERFACE */
  const char* name;
  const char* version; /* Change it when results change: a checkpoint of another version is refused. */
  const sp_component* components;
  size_t component_count;
} sp_plugin;

/* The one symbol that a plugin exports. */
__attribute__((visibility("default"))) const sp_plugin* stackpipe_plugin(void);

// NOLINTEND(readability-identifier-naming)

#ifdef __cplusplus
}
#endif

#endif
