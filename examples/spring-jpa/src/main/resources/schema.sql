create table if not exists product (id bigint primary key, price bigint not null);
