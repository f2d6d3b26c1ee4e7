package io.arknet.redis;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleNameEndingWith;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the core's dependencies pointing one way. */
class ArchitectureTest {
    private static final String ROOT = "io.arknet.redis";
    private static final Pattern[] MONITORS = {
        Pattern.compile("\n  [a-z ]*synchronized "), Pattern.compile(": monitorenter"), Pattern.compile("[ .]wait:\\(")
    };

    private static final JavaClasses CORE = new ClassFileImporter()
            .importUrl(RedisClient.class.getProtectionDomain().getCodeSource().getLocation());

    /** What users hold, and the generated views. Any public class that no layer names counts as a value. */
    private static final DescribedPredicate<JavaClass> CLIENT = belongToAnyOf(
                    RedisClient.class,
                    ClientParts.class,
                    ClientPools.class,
                    RedisPool.class,
                    Lease.class,
                    CommandRunner.class,
                    Commands.class,
                    BulkLoad.class,
                    RedisCommands.class,
                    RedisAsyncCommands.class,
                    RedisReactiveCommands.class,
                    RedisBatch.class,
                    RedisPubSub.class,
                    RedisReactivePubSub.class,
                    CachedClient.class,
                    Optimistic.class)
            .or(resideInAPackage(ROOT).and(simpleNameEndingWith("Methods")));

    private static final DescribedPredicate<JavaClass> RESP = internal("resp").or(belongToAnyOf(Codec.class));
    private static final DescribedPredicate<JavaClass> COMMAND =
            internal("command").or(belongToAnyOf(Command.class, KeySlot.class, LoadError.class, ServerException.class));
    private static final DescribedPredicate<JavaClass> VALUES = resideInAnyPackage(
                    ROOT, ROOT + ".args", ROOT + ".result", ROOT + ".internal.status")
            .and(not(CLIENT.or(RESP).or(COMMAND)));

    @Test
    void eachLayerUsesOnlyThoseBelowIt() {
        LayeredArchitecture layers = layeredArchitecture().consideringOnlyDependenciesInLayers();
        layers = layers.layer("values").definedBy(VALUES).whereLayer("values").mayNotAccessAnyLayer();
        layers = add(layers, "loop", internal("loop"), "values");
        layers = add(layers, "tls", internal("tls"), "values");
        layers = add(layers, "resp", RESP, "values");
        layers = add(layers, "command", COMMAND, "values resp");
        layers = add(layers, "definitions", internal("definitions"), "values resp command");
        layers = add(layers, "connection", internal("connection"), "values loop tls resp command");
        layers = add(layers, "call", internal("call"), "values loop resp command connection");
        layers = add(layers, "node", internal("node"), "values loop resp command connection");
        String belowTopology = "values loop resp command connection call node";
        layers = add(layers, "discovery", internal("discovery"), "values loop resp command connection node");
        layers = add(layers, "topology", internal("topology"), belowTopology + " discovery");
        layers = add(layers, "routing", internal("routing"), belowTopology + " topology");

        layers = add(layers, "cluster", internal("cluster"), belowTopology + " topology routing");
        layers = add(layers, "pool", internal("pool"), belowTopology + " topology");
        layers = add(layers, "pubsub", internal("pubsub"), belowTopology + " topology routing");
        layers = add(layers, "cache", internal("cache"), belowTopology + " routing");
        layers = layers.layer("client").definedBy(CLIENT).whereLayer("client").mayNotBeAccessedByAnyLayer();

        layers.ensureAllClassesAreContainedInArchitecture().check(CORE);
    }

    @Test
    void onlyTheLoopAndTheConnectionKnowNetty() {
        noClasses()
                .that(not(internal("loop").or(internal("connection"))))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.netty..")
                .check(CORE);
    }

    @Test
    void noPublicSignatureHasANettyTypeNotEvenAnInheritedOne() {
        List<String> signatures = CORE.stream()
                .filter(type -> !type.getPackageName().contains(".internal"))
                .map(JavaClass::reflect)
                .flatMap(type -> Stream.of(
                                Stream.of(type.getMethods()).map(Method::toGenericString),
                                Stream.of(type.getConstructors()).map(Constructor::toGenericString),
                                Stream.of(type.getFields()).map(Field::toGenericString))
                        .flatMap(members -> members))
                .toList();

        assertThat(signatures).isNotEmpty().noneMatch(signature -> signature.contains("io.netty"));
    }

    @Test
    void nothingKnowsSpring() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.springframework..")
                .check(CORE);
    }

    /** A monitor pins a virtual thread to its carrier. ArchUnit does not see a synchronized block, but javap does. */
    @Test
    void nothingTakesOrWaitsOnAMonitor() {
        assertThat(disassemble(Stream.of("java.util.Hashtable", "java.util.TimerThread")))
                .as("what the check looks for")
                .containsPattern(MONITORS[0])
                .containsPattern(MONITORS[1])
                .containsPattern(MONITORS[2]);

        assertThat(disassemble(CORE.stream().map(JavaClass::getName)).split("(?=Compiled from)"))
                .hasSize(CORE.size())
                .filteredOn(type ->
                        Stream.of(MONITORS).anyMatch(use -> use.matcher(type).find()))
                .extracting(type -> type.lines().findFirst().orElseThrow())
                .isEmpty();
    }

    private static String disassemble(Stream<String> classes) {
        StringWriter listing = new StringWriter();
        PrintWriter out = new PrintWriter(listing);
        Stream<String> options = Stream.of("-c", "-p", "-cp", System.getProperty("java.class.path"));
        ToolProvider javap = ToolProvider.findFirst("javap").orElseThrow();
        assertThat(javap.run(out, out, Stream.concat(options, classes).toArray(String[]::new)))
                .isZero();
        return listing.toString();
    }

    private static LayeredArchitecture add(
            LayeredArchitecture layers, String name, DescribedPredicate<JavaClass> classes, String below) {
        return layers.layer(name).definedBy(classes).whereLayer(name).mayOnlyAccessLayers(below.split(" "));
    }

    private static DescribedPredicate<JavaClass> internal(String name) {
        return resideInAPackage(ROOT + ".internal." + name + "..");
    }
}
