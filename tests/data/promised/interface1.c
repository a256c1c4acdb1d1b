/* A reader in plain C, for a flame graph of disk usage:
 *   cc -shared -fPIC -I PREFIX/include plugin.c -o paths.so
 *   find . -type f -printf '%s\t%P\n' | stackpipe convert --plugin paths.so --from paths -o disk.svg
 */
#include <stackpipe/plugin.h>
#include <string.h>

enum { deepest = 256 };

static void* open_paths(sp_host* host) {
  host->add_metric(host, "size", "bytes");
  host->allow_splitting(host);
  return NULL; /* It keeps no state. */
}

/* Takes all before the first `separator` off `rest`, and the separator too. */
static sp_text take_until(sp_text* rest, char separator) {
  const char* const found = memchr(rest->data, separator, rest->size);
  const sp_text piece = {rest->data, found ? (size_t)(found - rest->data) : rest->size};
  rest->data += piece.size + (found != NULL);
  rest->size -= piece.size + (found != NULL);
  return piece;
}

static void read_paths(sp_host* host, void* instance, const sp_text* lines, size_t count) {
  (void)instance;
  for (size_t i = 0; i < count; ++i) {
    sp_text rest = lines[i];
    sp_id frames[deepest];
    sp_amount values[2] = {{1, 0}, {0, 0}};
    sp_sample sample = {.frames = frames, .values = values, .value_count = 2};
    const int has_size = host->parse_amount(host, take_until(&rest, '\t'), &values[1]);
    while (has_size && rest.size > 0 && sample.depth < deepest) {
      const sp_frame frame = {.name = take_until(&rest, '/')};
      frames[sample.depth++] = host->intern_frame(host, &frame);
    }
    if (sample.depth > 0 && rest.size == 0) {
      host->add_samples(host, &sample, 1);
    } else {
      host->skip(host, i, "not a size, a tab and a path of at most 256 parts");
    }
  }
}

const sp_plugin* stackpipe_plugin(void) {
  static const char sample[] = "120\tsrc/main.c\n80\tREADME\n";
  static const sp_component reader = {.size = sizeof(sp_component),
                                      .kind = SP_READER,
                                      .flags = SP_NOT_SAMPLED,
                                      .name = "paths",
                                      .summary = "Lines of a size in bytes, a tab and a path",
                                      .sample = {sample, sizeof sample - 1},
                                      .open = open_paths,
                                      .read = read_paths};
  static const sp_plugin plugin = {sizeof(sp_plugin), SP_INTERFACE, "paths", "1", &reader, 1};
  return &plugin;
}
