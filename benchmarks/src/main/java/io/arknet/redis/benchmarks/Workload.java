package io.arknet.redis.benchmarks;

/** What is measured. */
@SuppressWarnings("ImmutableEnumChecker") // The lambdas hold no state.
enum Workload {
    ASYNC_GET(
            "Async GET, 512 in flight",
            Style.ASYNC,
            new Dataset(32),
            (load, data, client) -> load.inFlight(512, data.gets(), client::getAsync)),
    THREADS_64(
            "Blocking GET, 64 threads",
            Style.SHARED,
            new Dataset(32),
            (load, data, client) -> load.threads(64, data.gets(), client::get)),
    ONE_THREAD(
            "Blocking GET, one thread",
            Style.ALONE,
            new Dataset(32),
            (load, data, client) -> load.threads(1, data.gets(), client::get)),
    PIPELINE_100(
            "Pipeline of 100 GETs",
            Style.PIPELINED,
            new Dataset(32),
            (load, data, client) -> load.threads(1, data.pipelines(100), client::getPipelined));

    private interface Starter {
        void start(Load load, Dataset data, Client client);
    }

    private final String title;
    private final Style style;
    private final Dataset data;
    private final Starter starter;

    Workload(String title, Style style, Dataset data, Starter starter) {
        this.title = title;
        this.style = style;
        this.data = data;
        this.starter = starter;
    }

    String title() {
        return title;
    }

    Style style() {
        return style;
    }

    Dataset data() {
        return data;
    }

    Load start(Client client) {
        Load load = new Load(style.timeOneCallIn());
        starter.start(load, data, client);
        return load;
    }
}
