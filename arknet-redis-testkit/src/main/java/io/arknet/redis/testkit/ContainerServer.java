package io.arknet.redis.testkit;

import static io.arknet.redis.testkit.ServerConfig.line;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import java.util.List;
import java.util.Objects;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.MountableFile;

/** A server in a container. The only class that needs Testcontainers, which is optional. */
final class ContainerServer implements Launcher.Running {
    private static final String CONFIG_FILE = "/testkit/server.conf";
    private static final int READABLE_BY_ALL = 0644;

    // Connections arrive over Docker's bridge, so they are not local. The port is published on loopback only.
    private static final List<String> NETWORK =
            List.of(line("bind", "0.0.0.0"), line("protected-mode", "no"), line("enable-debug-command", "yes"));

    private final GenericContainer<?> container;
    private boolean frozen;

    private ContainerServer(GenericContainer<?> container) {
        this.container = container;
    }

    static boolean isDockerAvailable() {
        return DockerClientFactory.instance().isDockerAvailable();
    }

    static Launcher.Running launch(Flavor flavor, ServerConfig config, int port) {
        GenericContainer<?> container = new GenericContainer<>(DockerImageName.parse(flavor.image()));
        String configuration = config.render(port, NETWORK, file -> {
            String inside = "/testkit/" + file.getFileName();
            container.withCopyFileToContainer(MountableFile.forHostPath(file, READABLE_BY_ALL), inside);
            return inside;
        });
        // A port that Docker chose would change at a restart.
        PortBinding binding = new PortBinding(Ports.Binding.bindIpAndPort(Loopback.HOST, port), ExposedPort.tcp(port));
        container.withCopyToContainer(Transferable.of(configuration), CONFIG_FILE);
        container.withCommand(flavor.program(), CONFIG_FILE);
        container.withExposedPorts(port);
        container.withCreateContainerCmdModifier(
                create -> Objects.requireNonNull(create.getHostConfig()).withPortBindings(binding));
        container.waitingFor(
                Wait.forLogMessage(".*" + Launcher.READY_MESSAGE + ".*", 1).withStartupTimeout(Launcher.START_TIMEOUT));
        try {
            container.start();
        } catch (RuntimeException e) {
            container.stop();
            throw isPortTaken(e) ? new Launcher.PortTakenException(port) : e;
        }
        return new ContainerServer(container);
    }

    private static boolean isPortTaken(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause.toString().matches("(?s).*(port is already allocated|address already in use).*")) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean isAlive() {
        return container.isRunning();
    }

    @Override
    public void freeze() {
        container
                .getDockerClient()
                .pauseContainerCmd(container.getContainerId())
                .exec();
        frozen = true;
    }

    @Override
    public void thaw() {
        container
                .getDockerClient()
                .unpauseContainerCmd(container.getContainerId())
                .exec();
        frozen = false;
    }

    @Override
    public String log() {
        return container.getLogs();
    }

    @Override
    public void kill() {
        if (frozen) {
            thaw();
        }
        container.stop();
    }
}
