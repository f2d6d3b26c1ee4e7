package io.arknet.redis.testkit;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides where a server comes from: an override, the PATH, the checkout's downloads, or a container. */
final class ServerFinder {
    private final Function<String, @Nullable String> settings;
    private final Path workingDirectory;

    ServerFinder(Function<String, @Nullable String> settings, Path workingDirectory) {
        this.settings = settings;
        this.workingDirectory = workingDirectory;
    }

    static ServerFinder onThisMachine() {
        return new ServerFinder(
                name -> System.getProperty(name, System.getenv(name)),
                Path.of("").toAbsolutePath());
    }

    /** Takes any of the flavors, which are in order of preference. */
    Launcher launcher(List<Flavor> flavors) {
        Optional<Path> program = program(flavors);
        if (program.isPresent()) {
            return (config, port) -> LocalServer.launch(program.get(), config, port);
        }
        if (!hasTestcontainers()) {
            throw notFound(flavors, "add org.testcontainers:testcontainers to the test dependencies and start Docker");
        }
        if (!ContainerServer.isDockerAvailable()) {
            throw notFound(flavors, "start Docker, which Testcontainers could not reach");
        }
        return (config, port) -> ContainerServer.launch(flavors.get(0), config, port);
    }

    /** What {@link #launcher} starts. */
    ServerVersion version(List<Flavor> flavors) {
        return program(flavors)
                .map(ServerVersion::ofProgram)
                .orElse(flavors.get(0).imageVersion());
    }

    /** For servers that must reach each other on loopback, which containers cannot. */
    void requireProgram(List<Flavor> flavors) {
        if (program(flavors).isEmpty()) {
            throw notFound(
                    flavors, "run the tests where it is installed: a cluster or Sentinel group cannot use containers");
        }
    }

    Optional<Path> program(List<Flavor> flavors) {
        for (Flavor flavor : flavors) {
            Optional<Path> program = override(flavor);
            if (program.isPresent()) {
                return program;
            }
        }
        return flavors.stream()
                .flatMap(flavor -> search(flavor.program()).stream())
                .findFirst();
    }

    private Optional<Path> override(Flavor flavor) {
        String value = setting(flavor.variable());
        if (value.isEmpty()) {
            return Optional.empty();
        }
        Optional<Path> program = value.contains(File.separator)
                ? Optional.of(workingDirectory.resolve(value)).filter(ServerFinder::isProgram)
                : search(value);
        if (program.isEmpty()) {
            throw new IllegalStateException(flavor.variable() + " is '" + value
                    + "', which is not an executable file. Set it to the path of " + flavor.program() + ".");
        }
        return program;
    }

    private Optional<Path> search(String name) {
        Stream<Path> path = Stream.of(setting("PATH").split(File.pathSeparator))
                .filter(directory -> !directory.isEmpty())
                .map(workingDirectory::resolve);
        // Never above the Maven project: a folder such as /tmp is open to other users.
        Stream<Path> downloads = Stream.iterate(
                        workingDirectory,
                        directory -> directory != null && Files.exists(directory.resolve("pom.xml")),
                        Path::getParent)
                .map(directory -> directory.resolve(".dev/bin"));
        return Stream.concat(path, downloads)
                .map(directory -> directory.resolve(name))
                .filter(ServerFinder::isProgram)
                .findFirst();
    }

    private String setting(String name) {
        return Objects.requireNonNullElse(settings.apply(name), "").strip();
    }

    private static boolean isProgram(Path file) {
        return Files.isRegularFile(file) && Files.isExecutable(file);
    }

    private static boolean hasTestcontainers() {
        return ServerFinder.class.getResource("/org/testcontainers/containers/GenericContainer.class") != null;
    }

    private static IllegalStateException notFound(List<Flavor> flavors, String containerAdvice) {
        return new IllegalStateException("""
                Found no %s to test against. Do one of these:
                  - install it on the PATH (with apt, dnf or brew, for example)
                  - set the environment variable or system property %s to its path
                  - %s
                  - in a checkout of arknet-redis, run ./dev test, which downloads it""".formatted(
                        flavors.stream().map(Flavor::program).collect(joining(" or ")),
                        flavors.stream().map(Flavor::variable).collect(joining(" or ")),
                        containerAdvice));
    }
}
