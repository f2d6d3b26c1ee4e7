package io.arknet.redis.data.autoconfigure;

import java.util.List;
import org.springframework.data.repository.CrudRepository;

interface People extends CrudRepository<Person, String> {
    List<Person> findByCity(String city);
}
