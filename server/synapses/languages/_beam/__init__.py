"""What Erlang and Elixir share: functions told apart by arity, and modules that implement behaviours."""
